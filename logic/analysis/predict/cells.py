"""What one cell of a model's file says: yes or no, nothing, or an output inside some wrapping.

A model's file is a table that a user saved. A cell may hold the model's output, or a flag that says
whether the output was right. This file knows how people and libraries spell both.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

#: Cells that say whether an output is right, whatever their column is called.
JUDGEMENTS = {"right": True, "correct": True, "wrong": False, "incorrect": False}
#: Cells that give no result.
BLANK = ("", "-", "–", "—", "na", "n/a", "nan", "<na>")

_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "✓", "✔"), True),
    **dict.fromkeys(("false", "f", "no", "n", "✗", "✘"), False),
    **JUDGEMENTS,
}
_BIT = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")  # as pandas, numpy or a spreadsheet writes it
#: A Markdown code block, whose opening may name a language.
_FENCE = re.compile(r"```(?:[\w+-]*[ \t]*\n|sql |sparql )?((?:(?!```).)*)```", re.DOTALL)
#: What the SQL benchmark BIRD puts after a query, before the name of its database.
_BIRD_SUFFIX = "\t----- bird -----\t"


def as_flag(cell: str) -> bool | None:
    """A cell as yes or no, if it is either."""
    cell = cell.casefold()
    bit = _BIT.fullmatch(cell)
    return bit[1] == "1" if bit else _FLAGS.get(cell)


def are_mostly_flags(cells: Sequence[str]) -> bool:
    return sum(as_flag(cell) is not None for cell in cells) > len(cells) / 2


def unwrapped(cell: str) -> str:
    r"""An output without a list of one generation, a Markdown fence or BIRD's suffix around it.

    >>> unwrapped('[{"generated_text": "```sql\\nSELECT 1\\n```"}]')
    'SELECT 1'
    """
    if cell.startswith(('["', '[{"')):
        cell = _only_generation(cell) or cell
    if cell.startswith("```") and (fenced := _FENCE.fullmatch(cell)):
        cell = fenced[1]
    return cell.partition(_BIRD_SUFFIX)[0].strip()


def _only_generation(cell: str) -> str | None:
    """The text in a JSON list of one, as libraries that can sample several outputs give it."""
    try:
        generations = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    match generations:
        case [str(text)] | [{"generated_text": str(text)}]:
            return text.strip()
    return None


def squeezed(form: str) -> str:
    """A form without its spaces, its letter case and a final semicolon: for a rough comparison."""
    return "".join(form.casefold().split()).removesuffix(";")
