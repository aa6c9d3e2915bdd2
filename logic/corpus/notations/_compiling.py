"""Compiling a user's grammar: a time limit, and errors that give the line and the cause.

The library lark compiles grammars. Many of its complaints have no line, or speak of its own
workings. `compiling` catches each, rewords it if need be, and searches the grammar for the line:

    lark     Lexer does not allow zero-width terminals. (A: 'x*')
    kanlog   my.lark:2: a pattern on this line can match the empty string
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from time import thread_time

import regex
from lark.exceptions import LarkError, UnexpectedInput, VisitError

from logic.corpus.limits import MAX_COMPILE_SECONDS
from logic.errors import CorpusError, LimitError

_STRING = r'"(?:[^"\\]|\\.)*"'
#: Complaints that name no rule or terminal: how each starts, and a pattern for the text at fault.
_TEXT_AT_FAULT = {
    "Inlined": r"^\W*\?_",  # ?_rule
    "Empty": r'(?<!\\)""',
    "Bad Range": r"~\s*\d+\s*\.\.",  # part~3..1
    "cannot refer": r"\\\d",  # \1 in a pattern
    "Aliasing": r"^\W*[A-Z].*->",  # TERMINAL: "x" -> name
}


@contextmanager
def compiling(path: str, grammar: str) -> Iterator[None]:
    """Limit the time of the block that compiles this text, and reword whatever it raises."""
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
        module = str(error.filename).removesuffix(".lark")
        import_line = r"%import\s+\.?" + r"\.".join(map(re.escape, PurePath(module).parts))
        raise CorpusError(cause, file=path, line=_line_of(import_line, grammar)) from None
    except (LarkError, AssertionError, ValueError, re.error, regex.error) as error:
        fault = _reworded(error.orig_exc if isinstance(error, VisitError) else error, grammar)
        fault.file = path
        raise fault from None


def _reworded(error: Exception, grammar: str) -> CorpusError:
    """lark's complaint as an error with a line, if one can be found, but as yet with no file."""
    complaint = str(error).strip()
    for syntax_error in error, error.__context__:
        if isinstance(syntax_error, UnexpectedInput):
            return _bad_syntax(syntax_error, complaint, grammar)
    if not complaint:  # one of lark's assertions, which have no message
        return _failed_assertion(grammar)
    if isinstance(error.__context__, SyntaxError):  # lark has Python read the escapes
        literal = str(error.args[0]).replace("\\\\", "\\")
        return CorpusError(
            "a string or a pattern has a backslash that begins no valid escape",
            line=_line_of(re.escape(literal), grammar),
            hint=r"for the backslash itself, write \\",
        )
    if complaint.startswith("Reduce/Reduce"):
        return _rules_in_conflict(complaint, grammar)
    if complaint.startswith("Lexer does not allow zero-width"):
        return CorpusError(
            "a pattern on this line can match the empty string",
            line=_line_of_pattern(complaint, grammar),
            hint="a token needs at least one character: for /x*/, write /x+/ and make it optional",
        )
    if complaint.startswith("Cannot compile token"):
        cause = "a pattern on this line cannot be compiled as a regular expression"
        return CorpusError(cause, line=_line_of_pattern(complaint, grammar))
    if "NonTerminal('start')" in complaint:
        return CorpusError("the grammar has no rule called start", line=1)
    cause, *details = [line.strip() for line in complaint.splitlines() if line.strip()]
    line = _line_at_fault(complaint, grammar)
    return CorpusError(cause[0].lower() + cause[1:], line=line, hint="\n".join(details))


def _bad_syntax(error: UnexpectedInput, complaint: str, grammar: str) -> CorpusError:
    """The error for text that is not in lark's language."""
    diagnosis, has_diagnosis, _ = complaint.partition("\n")[0].partition(", at line")
    if has_diagnosis:  # such as "Unclosed parenthesis"
        return CorpusError(diagnosis.lower(), line=error.line, column=error.column)
    rest_of_line = grammar[error.pos_in_stream :].partition("\n")[0].strip()
    if rest_of_line:  # without quotation marks, since it often has its own
        cause = f"this text is not expected here: {rest_of_line:.40}"
    else:
        cause = "the end of the line is not expected here"
    hint = 'a rule is a name in lower case, a colon and its parts, as in sum: term ("+" term)*'
    return CorpusError(cause, line=error.line, column=error.column, hint=hint)


def _failed_assertion(grammar: str) -> CorpusError:
    """lark asserts that each end of a range, such as "a".."z", is one character."""
    one_character = r'"(?:[^"\\]|\\.|\\[xuU][0-9A-Fa-f]+)"'
    for range_ in re.finditer(rf"({_STRING})[ \t]*\.\.[ \t]*({_STRING})", grammar):
        is_valid = all(re.fullmatch(one_character, end) for end in range_.groups())
        if not is_valid and (line := _line_of(re.escape(range_[0]), grammar)):
            cause = f"each end of the range {range_[0]} must be one character"
            return CorpusError(cause, line=line)
    return CorpusError("lark cannot compile this grammar, and gives no reason")


def _rules_in_conflict(complaint: str, grammar: str) -> CorpusError:
    """The error for what lark calls a Reduce/Reduce collision. It lists rules as `- <a : X>`."""
    rules = sorted(set(re.findall(r"- <(\w+) :", complaint)))
    names = " and ".join(rules)
    return CorpusError(
        f"the parser cannot choose between the rules {names}, which fit the same text",
        line=_line_of(rf"^\W*({'|'.join(rules)})\b", grammar),
        hint="the parser looks only one token ahead, as the grammar must be LALR(1)\n"
        f'merge these rules, or prefer one: "{rules[0]}.2:" for "{rules[0]}:" gives it priority 2',
    )


def _line_of_pattern(complaint: str, grammar: str) -> int | None:
    """The line of the pattern that a complaint quotes, as in `Cannot compile token A: '(x'`."""
    if quoted := re.search(r" \(?\w+: '(.*)'", complaint):
        return _line_of(re.escape(quoted[1].replace("\\\\", "\\")), grammar)
    return _line_at_fault(complaint, grammar)


def _line_at_fault(complaint: str, grammar: str) -> int | None:
    """The line with the text that a complaint is about, or else with the first name in it."""
    for start, pattern in _TEXT_AT_FAULT.items():
        if complaint.startswith(start):
            return _line_of(pattern, grammar)
    if repeated := re.search(r"'(\w+)' defined more than once", complaint):
        definition = rf"^\W*{repeated[1]}(\.\d+)?\s*:"
        return _line_of(definition, grammar, skip=1)
    # A complaint writes a name as 'quoted', <rule :, TERMINAL or _rule.
    for groups in re.findall(r"'([^']+)'|<(\w+) :|\b([A-Z][A-Z_\d]*)\b|\b(_\w+)", complaint):
        name = re.escape("".join(groups))
        if line := _line_of(rf"(?<!\w){name}(?!\w)", grammar):
            return line
    return None


def _line_of(pattern: str, grammar: str, skip: int = 0) -> int | None:
    """The first line that has a pattern outside its comment, after `skip` such lines if it can."""
    lines = (re.sub(r"(^|\s)//.*", "", line) for line in grammar.split("\n"))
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
