"""The wording that the notations' errors share.

A notation is a way to write a meaning, such as SQL, and a form is one text in it.
"""

from collections.abc import Sequence

from logic.errors import CorpusError


def quote(text: str, *, tail: bool = False) -> str:
    """The start or the end of some text, short enough for a message."""
    text = " ".join(text.split())
    if len(text) > 40:
        text = f"…{text[-40:]}" if tail else f"{text[:40]}…"
    return f'"{text}"'


def expected(choices: Sequence[str], form: str, place: int) -> CorpusError:
    """The error for a form that goes wrong at an index, where one of the choices would have fitted.

    >>> expected(["a name", '"*"'], "SELECT FROM t", 7).cause
    'expected a name or "*" after "SELECT", found "FROM t"'
    """
    *others, last = choices
    wanted = f"{', '.join(others)} or {last}" if others else last
    after = f" after {quote(form[:place], tail=True)}" if place else ""
    instead = quote(form[place:]) if form[place:].strip() else "the end"
    line = form.count("\n", 0, place) + 1
    return CorpusError(f"expected {wanted}{after}, found {instead}", line=line)
