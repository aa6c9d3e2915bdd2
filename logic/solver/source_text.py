"""A user's rules as bare text, before clingo reads them: what is refused, and what is a comment.

A rule file may neither run code nor read other files, so that a stranger's is safe to use.

>>> uncommented('p("50%"). % a half')
'p("50%"). '
>>> bare('p("50%"). % a half')
'p(""). '
"""

from __future__ import annotations

import re

from logic.errors import RuleError

_STRING_OR_COMMENT = r'"(?:[^"\\\n]|\\["\\n])*"|%\*.*?\*%|%[^\n]*'
_QUOTED = re.compile(_STRING_OR_COMMENT, re.DOTALL)
# The next two first try to match a string or a comment, and so pass over what is inside one.
# `forbidden` is a directive, an @, or any character but printable ASCII and white space.
_FORBIDDEN = re.compile(
    rf"{_STRING_OR_COMMENT}|(?P<forbidden>#script|#include|@|[^\t\n\r -~])", re.DOTALL
)
# `digits` is an integer, in any base, that is long enough to overflow.
_LONG_INTEGER = re.compile(
    rf"{_STRING_OR_COMMENT}|(?P<minus>-?)(?<![\w'])"
    r"(?P<digits>0x[\da-fA-F]{8,}|0o[0-7]{11,}|0b[01]{32,}|[1-9]\d{9,})",
    re.DOTALL,
)
_REFUSED = {
    "#script": "#script is not allowed: a rule file holds rules only",
    "#include": "#include is not allowed: keep the rules in one file",
    "@": "external functions (@) are not allowed: a rule file holds rules only",
}


def check_text(text: str, file: str) -> None:
    """Raise if a user's text holds something that clingo must not be given."""
    _refuse_forbidden(text, file)
    _refuse_long_integers(text, file)


def uncommented(text: str) -> str:
    """The text without its comments."""
    return _QUOTED.sub(lambda match: match[0] if match[0].startswith('"') else "", text)


def bare(text: str) -> str:
    """The text without its comments, and with its strings emptied."""
    return _QUOTED.sub('""', uncommented(text))


def _refuse_forbidden(text: str, file: str) -> None:
    for match in _FORBIDDEN.finditer(text):
        forbidden = "\0" if "\0" in match[0] else match["forbidden"]  # no string may hold a NUL
        if forbidden:
            raise RuleError(
                _REFUSED.get(forbidden, f"unexpected character {forbidden!r}"),
                file=file,
                line=line_of(match),
                hint=None if forbidden in _REFUSED else 'text goes in straight double quotes: "so"',
            )


def _refuse_long_integers(text: str, file: str) -> None:
    """clingo would wrap such an integer round without a word."""
    for match in _LONG_INTEGER.finditer(text):
        digits = match["digits"]
        greatest = 2**31 if match["minus"] else 2**31 - 1
        # `int` refuses thousands of digits, so the length is tested first.
        if digits and (len(digits) > 99 or int(digits, 0) > greatest):
            raise RuleError(
                f"{match[0][:40]} does not fit in clingo's 32-bit integers",
                file=file,
                line=line_of(match),
                hint="the greatest is 2147483647; put a longer number in quotes, as a string",
            )


def line_of(match: re.Match[str]) -> int:
    """The line, from 1, on which a match starts."""
    return match.string.count("\n", 0, match.start()) + 1
