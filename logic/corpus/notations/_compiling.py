"""What goes wrong when a user's grammar is compiled, as an error with the grammar's line.

lark's complaints are written for programmers, and many have no line, so each is reworded here.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import thread_time

import regex
from lark.exceptions import LarkError, UnexpectedInput, VisitError

from logic.corpus.limits import MAX_COMPILE_SECONDS
from logic.corpus.notations._messages import quote
from logic.errors import CorpusError, LimitError

#: Some of lark's complaints about a grammar name nothing in it. For the start of each, a pattern
#: that finds the line at fault.
_SLIPS = {"Inlined": r"^\W*\?_", "Empty": '""', "Bad Range": "~", "cannot refer": r"\\\d"}


@contextmanager
def compiling(path: str, text: str) -> Iterator[None]:
    """Limit the time of the block that compiles a grammar, and reword whatever it raises."""
    try:
        with _time_limit(MAX_COMPILE_SECONDS):
            yield
    except (_OutOfTime, RecursionError, MemoryError):
        raise LimitError(
            f"the grammar is too large to compile within the limit of {MAX_COMPILE_SECONDS} s",
            file=path,
            hint="each optional part doubles a rule, so give such parts rules of their own",
        ) from None
    except OSError as error:
        cause = f"there is no grammar {error.filename} to import"
        line = _line_of(r"%import\s+\.?" + re.escape(str(error.filename).split(".")[0]), text)
        raise CorpusError(cause, file=path, line=line) from None
    except (LarkError, AssertionError, ValueError, re.error, regex.error) as error:
        raise _fault(error, path, text) from None


def _fault(error: Exception, path: str, text: str) -> CorpusError:
    """lark's complaint, at the line that it gives or else the first that has what it names."""
    error = error.orig_exc if isinstance(error, VisitError) else error
    cause, *details = [line.strip() for line in str(error).splitlines() if line.strip()] or ["?"]
    syntax = error.__context__
    if isinstance(syntax, UnexpectedInput) and ", at line" in cause:
        cause = cause.partition(", at line")[0].lower()  # lark knows this kind of slip
        return CorpusError(cause, file=path, line=syntax.line, column=syntax.column)
    if isinstance(error, UnexpectedInput):
        syntax = error
    if isinstance(syntax, UnexpectedInput):
        rest = text[syntax.pos_in_stream :].partition("\n")[0]
        return CorpusError(
            f"{quote(rest) if rest.strip() else 'the end of the line'} is not expected here",
            file=path,
            line=syntax.line,
            column=syntax.column,
            hint='a rule is written as name: part ("," part)* | other',
        )
    if cause.startswith("Reduce/Reduce"):
        rules = sorted(set(re.findall(r"- <(\w+) :", str(error))))
        return CorpusError(
            f"the next token does not decide between the rules {' and '.join(rules)}",
            file=path,
            line=_line_of(rf"^\W*({'|'.join(rules)})\b", text),
            hint="the grammar must be LALR(1): merge the rules, or give one a priority, as in a.2:",
        )
    if cause.startswith(("Cannot compile token", "Lexer does not allow zero-width")):
        fault = "may match no text at all" if "zero-width" in cause else "cannot be compiled"
        return CorpusError(f"a pattern on this line {fault}", file=path, line=_blamed(error, text))
    if "NonTerminal('start')" in cause:
        return CorpusError("the grammar has no rule called start", file=path, line=1)
    return CorpusError(
        cause[0].lower() + cause[1:], file=path, line=_blamed(error, text), hint="\n".join(details)
    )


def _blamed(error: Exception, text: str) -> int | None:
    """The line with what an error names: a bad pattern, or else a rule or a terminal."""
    if token := re.match(r"(?:Cannot compile token|Lexer does not .*?) \(?\w+: '(.*)'", str(error)):
        return _line_of(re.escape(token[1].replace("\\\\", "\\")), text)
    for start, pattern in _SLIPS.items():
        if str(error).startswith(start):
            return _line_of(pattern, text)
    if twice := re.search(r"'(\w+)' defined more than once", str(error)):
        return _line_of(rf"^\W*{twice[1]}(\.\d+)?\s*:", text, skip=1)
    # Otherwise, whatever looks like a name in the message: 'quoted', <rule :, TERMINAL or _rule.
    names = re.findall(r"'([^']+)'|<(\w+) :|\b([A-Z][A-Z_\d]*)\b|\b(_\w+)", str(error))
    lines = (_line_of(rf"(?<!\w){re.escape(''.join(name))}(?!\w)", text) for name in names)
    return next(filter(None, lines), None)


def _line_of(pattern: str, text: str, skip: int = 0) -> int | None:
    """The first line that has a pattern outside its comment, after `skip` such lines if it can."""
    lines = (re.sub(r"(^|\s)//.*", "", line) for line in text.split("\n"))
    numbers = [number for number, line in enumerate(lines, 1) if re.search(pattern, line)]
    if not numbers:
        return None
    return numbers[skip] if skip < len(numbers) else numbers[0]


class _OutOfTime(BaseException):
    """Not an Exception, which lark would catch."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Stop Python code that runs too long. Unlike an alarm, this works in any thread and system.

    Python calls a trace function at each call, and one that raises ends the traced code.
    """
    deadline, before = thread_time() + seconds, sys.gettrace()
    calls = 0

    def check(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % 1000 == 0 and thread_time() > deadline:
            raise _OutOfTime

    sys.settrace(check)
    try:
        yield
    finally:
        sys.settrace(before)
