"""Record the rule files that the shortcuts in logic/theory are written for, as they now stand.

Until this is run, an edited file is judged by the rules alone: rightly, but slowly. After it, run
tests/logic/theory, which holds each shortcut to the rules. With --check, nothing is written.
"""

import sys

from logic.solver.library import rule_path, rules_folder
from logic.solver.parse import shipped
from logic.theory.unedited import DIGESTS, digest

RELIED_ON = [
    *("addresses.lp", "collapse.lp", "corpus.lp", "cost.lp", "gates.lp", "kan.lp", "quotient.lp"),
    *("verdicts.lp", "words.lp", "extensions/*.lp", "fast/*.lp", "signatures/*.lp"),
    *(f"queries/{name}.lp" for name in ("closure", "failures", "order", "relations", "support")),
    *(f"collapses/{name}.lp" for name in ("arg", "id", "last", "rec", "role", "tau")),
    *(f"compounds/{name}.lp" for name in ("across", "parent", "sibling")),
    "search/fit/last.lp",
]


def digests() -> str:
    folder = rules_folder()
    paths = sorted(path for pattern in RELIED_ON for path in folder.glob(pattern))
    files = [shipped(path.relative_to(folder).as_posix()) for path in paths]
    return "".join(f"{digest(file)}  {file.name}\n" for file in files)


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        rule_path(DIGESTS).write_text(digests(), encoding="utf-8")
    elif rule_path(DIGESTS).read_text(encoding="utf-8") != digests():
        sys.exit("a shipped rule has changed: run .ci/digests.py")
