"""The literals that .qvr files and terms share.

Both a .qvr file and a printed term, such as `Builtin("zero")`, have strings in double quotes and
numbers. Their two readers use these helpers, so that they agree.
"""

from __future__ import annotations

import re
import unicodedata

MAX_DIGITS = 1000  # in one number
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.")


def unquote(literal: str) -> str:
    r"""The text of a quoted string. JSON's escapes work.

    Any other backslash only protects the next character, as QVR has it. So `\q` is `q`, and `\u12`,
    which lacks the four digits of JSON's escape, is `u12`.
    """
    return _ESCAPE.sub(_unescape, literal[1:-1]) if "\\" in literal else literal[1:-1]


def _unescape(match: re.Match[str]) -> str:
    escape = match.group()
    if len(escape) == 2:
        return _ESCAPED.get(escape[1], escape[1])
    # A run of \uXXXX is decoded together, so that a surrogate pair gives one character.
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "surrogatepass")


def character_hint(text: str) -> str | None:
    """What someone who typed this stray character most likely needs to know."""
    if text in tuple("'\u2018\u2019\u201c\u201d"):  # a single quote, or a curly one
        return 'strings take straight double quotes, as in "word"'
    if unicodedata.combining(text[:1] or " "):
        return "a name cannot have a combining accent: type the letter as one character"
    return None
