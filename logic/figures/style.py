"""What all the charts share: colours, matplotlib's settings, labels, and saving as SVG or PDF.

The settings apply only inside a function under `@rc_context(STYLE)`, so that a program which uses
kanlog keeps its own.
"""

from __future__ import annotations

import io
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from logic.presentation import visible

#: The report's page replaces each by the colour of the same name in its style sheet.
COLOURS = {
    "ink": "#1b2426",
    "quiet": "#5d686a",
    "rule": "#e3e1da",
    "admissible": "#14827a",
    "card": "#ffffff",
}
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a corpus's dollar signs stay text
    "text.usetex": False,
    "text.color": COLOURS["ink"],
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "kanlog",  # the same ids in every run
    "pdf.fonttype": 42,  # TrueType
    "axes.facecolor": "none",
    "grid.color": COLOURS["rule"],
    **{f"{part}.labelcolor": COLOURS["quiet"] for part in ("axes", "xtick", "ytick")},
    **{f"axes.spines.{side}": False for side in ("top", "right", "left", "bottom")},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


@rc_context(STYLE)
def render(figure: Figure, kind: str, *, crop: bool = True) -> bytes:
    """The figure as "svg" or "pdf", on white. Equal figures give equal bytes."""
    data = io.BytesIO()
    # A key with the value None is left out of the file.
    metadata = dict.fromkeys(["Creator", "Date", "Type"] if kind == "svg" else ["CreationDate"])
    box = "tight" if crop else None
    figure.savefig(data, format=kind, metadata=metadata, facecolor="white", bbox_inches=box)
    return data.getvalue()


def label(text: str, longest: int = 60) -> str:
    """A corpus's text on one line, in at most so many characters, and safe to write in a file."""
    text = visible(" ".join(text.split())).encode(errors="backslashreplace").decode()
    return text if len(text) <= longest else text[: longest - 1] + "…"
