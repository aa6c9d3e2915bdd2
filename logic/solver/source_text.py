"""A user's rules as bare text, before clingo reads them: what is refused, and what is a comment.

A rule file may neither run code nor read other files, so that a stranger's is safe to use. Anything
may stand in a string or a comment, so these must end here exactly where they end for clingo.

>>> uncommented('p("50%"). % a half')
'p("50%"). '
>>> bare('p("50%"). %* a %* nested *% comment *% q.')
'p("").  q.'
"""

from __future__ import annotations

import re
from collections.abc import Callable

from logic.errors import RuleError

#: A string, the `%*` that opens a block comment, or a line's comment, which starts with % or #!.
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\["\\n])*"|%\*|(?:%|#!)[^\n]*')
#: What counts inside a block comment: blocks nest, and a lone % hides the rest of its line.
_IN_A_BLOCK = re.compile(r"%\*|\*%|%[^\n]*")
_LOOSE_BLOCK = re.compile(r"%\*.*?\*%|%[^\n]*", re.DOTALL)
#: A directive, an @, or any character but printable ASCII and white space.
_FORBIDDEN = re.compile(r"#script|#include|@|[^\t\n\r -~]")
#: An integer, in any base, that is long enough to overflow.
_LONG_INTEGER = re.compile(
    r"(?P<minus>-?)(?<![\w'])(?P<digits>0x[\da-fA-F]{8,}|0o[0-7]{11,}|0b[01]{32,}|[1-9]\d{9,})"
)
_REFUSED = {
    "#script": "#script is not allowed: a rule file holds rules only",
    "#include": "#include is not allowed: keep the rules in one file",
    "@": "external functions (@) are not allowed: a rule file holds rules only",
}


def check_text(text: str, file: str) -> None:
    """Raise if a user's text holds something that clingo must not be given."""
    # Each string and comment leaves only its line breaks, so that errors name the right line.
    code = _with_strings_and_comments_replaced(text, lambda piece: " " + "\n" * piece.count("\n"))
    # Not even a string or a comment may hold a NUL.
    if match := re.search("\0", text) or _FORBIDDEN.search(code):
        forbidden = match[0]
        raise RuleError(
            _REFUSED.get(forbidden, f"unexpected character {forbidden!r}"),
            file=file,
            line=line_of(match),
            hint=None if forbidden in _REFUSED else 'text goes in straight double quotes: "so"',
        )
    _refuse_long_integers(code, file)


def uncommented(text: str) -> str:
    """The text without its comments."""
    return _with_strings_and_comments_replaced(text, lambda piece: piece if piece[0] == '"' else "")


def bare(text: str) -> str:
    """The text without its comments, and with its strings emptied."""
    return _with_strings_and_comments_replaced(text, lambda piece: '""' if piece[0] == '"' else "")


def line_of(match: re.Match[str]) -> int:
    """The line, from 1, on which a match starts."""
    return match.string.count("\n", 0, match.start()) + 1


def _with_strings_and_comments_replaced(text: str, replace: Callable[[str], str]) -> str:
    pieces, end = [], 0
    while match := _STRING_OR_COMMENT.search(text, end):
        start = match.start()
        pieces.append(text[end:start])
        end = _end_of_block(text, start) if match[0] == "%*" else match.end()
        pieces.append(replace(text[start:end]))
    return "".join(pieces) + text[end:]


def _end_of_block(text: str, start: int) -> int:
    """The index after the block comment that opens at `start`."""
    depth = 0
    for mark in _IN_A_BLOCK.finditer(text, start):
        depth += {"%*": 1, "*%": -1}.get(mark[0], 0)
        if depth == 0:
            return mark.end()
    # It never closes, and clingo will refuse such a file. At a prompt, `%* 50% *%` may pass: there
    # the comment ends at the first `*%`, or else with its line.
    loose = _LOOSE_BLOCK.match(text, start)
    assert loose is not None
    return loose.end()


def _refuse_long_integers(code: str, file: str) -> None:
    """clingo would wrap such an integer round without a word."""
    for match in _LONG_INTEGER.finditer(code):
        digits = match["digits"]
        greatest = 2**31 if match["minus"] else 2**31 - 1
        # `int` refuses thousands of digits, so the length is tested first.
        if len(digits) > 99 or int(digits, 0) > greatest:
            raise RuleError(
                f"{match[0][:40]} does not fit in clingo's 32-bit integers",
                file=file,
                line=line_of(match),
                hint="the greatest is 2147483647; put a longer number in quotes, as a string",
            )
