"""What the name of a column in a model's file says that it holds.

Such a file has a row for each test example. Beside the model's output, or whether that was right,
it may have the gold (the expected output), the example's type, and bookkeeping such as a loss.

>>> [role_of(name) for name in ("T5 prediction", "pred_score", "Exact match", "gold", "t5")]
['output', 'bookkeeping', 'right', 'gold', None]

A model's own name says nothing: `t5` may head its outputs, its hits or its misses.
"""

from __future__ import annotations

import re
from typing import Literal

from logic.corpus.layouts.header import SENTENCE_NAMES, TYPE_NAMES, plain_name

Role = Literal[
    "id",
    "sentence",  # the model's input
    "type",  # the benchmark's name for what the example tests
    "bookkeeping",  # about the run: a time, a score or a length
    "gold",
    "output",  # surely the model's
    "answer",  # the model's output in a log, but the gold in a corpus
    "form",  # named for its notation, such as `sql`: more often the gold than an output
    "right",  # 1 means that the model was right
    "wrong",  # 1 means that it was wrong
]


def _ending_in(words: str) -> str:
    """A pattern for a name whose last word is one of these, which are parted by `|`."""
    return f"(.*_)?({words})"


def _containing(words: str) -> str:
    return f"(.*_)?({words})(_.*)?"


_RIGHT = "correct|right|exact|match(es|ed)?|em|acc(uracy)?|success|ok|pass(ed)?|solved"
_WRONG = "wrong|incorrect|err(ors?)?|fail(ed|ure|s)?|mistakes?|mismatch(ed)?|unmatched|missed"
_NEGATION = re.compile(_containing("no|not|non|isn'?t|doesn'?t|didn'?t|never|without"))
_LOGGED = (
    "at|on|time(stamp)?|date|ms|seconds|latency|scores?|(log_?)?probs?|conf(idence)?|loss"
    "|len(gth)?|n|size|total|count|examples|rank|std(ev)?|sd|se|ci"
)

#: Patterns for names in lower case, with underscores between their words. The first that fits wins.
_ROLES: list[tuple[Role, str]] = [
    # pandas leaves its index without a name, and reads that back as "Unnamed: 0".
    ("id", "|#|row|line|key|unnamed:_0|" + _ending_in("id|idx|index")),
    ("type", _ending_in("|".join(TYPE_NAMES))),
    ("bookkeeping", "seed|(n|num)_.*|" + _ending_in(_LOGGED)),
    ("gold", "correct_(answer|form|output|parse)"),
    ("wrong", _ending_in(_WRONG) + r"\??"),
    ("right", _ending_in(_RIGHT) + r"\??|(correct|em|acc|accuracy|exact_match)_.*"),
    ("gold", "(?!pred)" + _containing("gold|target|tgt|ref(erence)?|expected|truth|true|labels?")),
    ("output", _containing("pred(s|icted|ictions?)?|hyp(othes[ie]s)?|generated|decoded")),
    ("output", "(model|system)_output(_.*)?"),
    ("answer", _ending_in("out|outputs?|response|completion|generation")),
    ("form", "(logical_)?form|lf|mr|program|parse|tree|answer|query|sparql|sql|amr"),
    ("sentence", "|".join(SENTENCE_NAMES)),
]


def role_of(name: str) -> Role | None:
    """The role of a column with this name. A negation turns right and wrong round.

    >>> role_of("no_match"), role_of("not wrong")
    ('wrong', 'right')
    """
    name = plain_name(name)
    role = next((role for role, pattern in _ROLES if re.fullmatch(pattern, name)), None)
    if role in ("right", "wrong") and _NEGATION.fullmatch(name):
        return "wrong" if role == "right" else "right"
    return role
