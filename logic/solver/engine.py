"""One clingo Control, fed text and read back as plain data.

Grounding cannot be interrupted, so an Engine in the calling process is for our own rules only.
Users' rules belong in the Engine of a `Worker`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from types import SimpleNamespace

import clingo

from logic.errors import RuleError
from logic.solver.library import rule_path
from logic.solver.terms import Row, values

#: `Engine.load` parses this many rows as one term.
_ROWS_AT_ONCE = 20_000
#: It packs several rows into each tuple: one more for every so many rows, up to a limit.
_ROWS_PER_WIDTH, _MOST_ROWS_IN_A_TUPLE = 500, 8


class Engine:
    """Grounds a program in steps. A later step may read what an earlier one derived.

    >>> engine = Engine()
    >>> _ = engine.ground("edge(1,2). edge(2,3). hop(X,Z) :- edge(X,Y), edge(Y,Z).")
    >>> engine.rows("hop", 2)
    [(1, 3)]
    """

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self.reset(arguments)

    def reset(self, arguments: Sequence[str] = ()) -> None:
        """Forget the program. `arguments` are clingo's command-line options."""
        messages: list[str] = []
        self._messages = messages
        self._steps = 0
        self.control = clingo.Control(
            ["--warn=no-atom-undefined", *arguments], logger=lambda _, text: messages.append(text)
        )
        self.control.add("#show.")

    def ground(self, text: str = "", files: Iterable[str] = ()) -> list[str]:
        """Ground some text with the named shipped rule files, and return clingo's remarks."""
        return self._ground([text, *map(_shipped_text, files)])

    def load(self, name: str, arity: int, rows: Sequence[str]) -> None:
        """Add facts, each given as the text of its arguments.

        The rows `1,2` and `3,4` could be written as the statements `p(1,2). p(3,4).` It takes
        a quarter as long to parse them as the term `(1,2,3,4)`, and to unpack that by the rule
        `p(A,B;C,D) :- (A,B,C,D) = @rows().`
        """
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            width = min(1 + len(batch) // _ROWS_PER_WIDTH, _MOST_ROWS_IN_A_TUPLE)
            symbols = clingo.parse_term(_packed(batch, width)).arguments
            variables = [",".join(f"X{row}_{n}" for n in range(arity)) for row in range(width)]
            rule = f"{name}({';'.join(variables)}) :- ({','.join(variables)}) = @rows()."
            self._ground([rule], SimpleNamespace(rows=symbols.copy))

    def _ground(self, texts: Iterable[str], functions: object = None) -> list[str]:
        """Ground the texts as a new part of the program. `functions` has what they call with @."""
        self._steps += 1
        part = f"step{self._steps}"
        self._messages.clear()
        try:
            for text in texts:
                self.control.add(part, [], text)
            self.control.ground([(part, [])], functions)
        except RuntimeError as error:
            raise RuleError("".join(self._messages).strip() or str(error)) from None
        return self._messages[:]

    def rows(self, name: str, arity: int, limit: int | None = None) -> list[Row]:
        """The arguments of a predicate's atoms. For stratified rules, which ground to facts."""
        atoms = self.control.symbolic_atoms.by_signature(name, arity)
        return _rows(atom.symbol for atom in islice(atoms, limit))

    def texts(self, name: str, arity: int) -> list[str]:
        """For each atom of a predicate, the text between its brackets."""
        atoms = self.control.symbolic_atoms.by_signature(name, arity)
        start = len(f"{name}(")
        return [str(atom.symbol)[start:-1] for atom in atoms]

    def answer_sets(
        self, predicates: Sequence[tuple[str, int]], most: int
    ) -> list[list[list[Row]]]:
        """Solve. For each of at most `most` answer sets, the rows of each predicate."""
        atoms = [
            [atom.symbol for atom in self.control.symbolic_atoms.by_signature(*predicate)]
            for predicate in predicates
        ]
        self.control.configuration.solve.models = most  # type: ignore[union-attr]
        with self.control.solve(yield_=True) as models:
            return [[_rows(filter(model.contains, group)) for group in atoms] for model in models]


def _packed(rows: Sequence[str], width: int) -> str:
    """A clingo tuple of tuples, each with `width` rows end to end. The last row fills any gap.

    >>> _packed(["1,a", "2,b", "3,c"], width=2)
    '((1,a,3,c),(2,b,3,c),)'
    """
    padded = [*rows, *[rows[-1]] * (-len(rows) % width)]
    height = len(padded) // width
    # The rows are cut into `width` columns, and each tuple takes one row from each.
    columns = (padded[top : top + height] for top in range(0, len(padded), height))
    tuples = "),(".join(map(",".join, zip(*columns, strict=True)))
    return f"(({tuples}),)"


def _rows(atoms: Iterable[clingo.Symbol]) -> list[Row]:
    """The arguments of each atom."""
    return [atom.arguments for atom in values(list(atoms))]  # type: ignore[union-attr]


@cache
def _shipped_text(name: str) -> str:
    return rule_path(name).read_text(encoding="utf-8")
