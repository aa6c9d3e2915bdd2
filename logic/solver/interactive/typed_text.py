"""Allowing for how people type at a prompt: stray or missing punctuation, and slips in names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches

from logic.errors import RuleError
from logic.solver.source_text import bare, uncommented

#: Prolog's `?-` before a query, or a full stop or a question mark after it.
_AROUND_A_QUERY = re.compile(r"^\s*\?-|[.?]?\s*$")
#: A full stop, and not the `..` of 1..3.
_FULL_STOP = re.compile(r"(?<!\.)\.(?!\.)")


def query_body(text: str) -> str:
    """A typed query as the body of a rule.

    >>> query_body("?-p(X), q(X). % both")
    'p(X), q(X)'
    """
    body = _AROUND_A_QUERY.sub("", uncommented(text))
    if not body.strip():
        raise RuleError("the query is empty")
    if _FULL_STOP.search(bare(body)):
        raise RuleError(
            "ask one query at a time",
            hint="join its parts with commas; to add facts, put `add` first",
        )
    return body


def with_full_stop(text: str) -> str:
    """Typed rules with a full stop at their end, which the user may leave out."""
    return uncommented(text).rstrip().removesuffix(".") + "."


def closest_hint(typed: str, known: Iterable[str]) -> str | None:
    """A hint at the known term that is closest, whatever its quotes and letter case.

    >>> closest_hint("Pelicn", ['"heron"', '"pelican"'])
    'did you mean "pelican"?'
    """
    by_plain_text = {text.strip('"').casefold(): text for text in known}
    close = get_close_matches(typed.strip('"').casefold(), by_plain_text, n=1, cutoff=0.7)
    return f"did you mean {by_plain_text[close[0]]}?" if close else None
