"""The state of a REPL session, as values that never change.

A `Workspace` is what the user has done: the rules typed, the files loaded, the rules retracted. An
`Assembly` is the program that this amounts to, together with the session's own rule files. Each
change makes a new one of both, so a change that fails leaves the old ones as they were.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from logic.solver.program import Program
from logic.solver.statement import Predicate, RuleFile, Statement


@dataclass(frozen=True)
class Workspace:
    """What the user has added to a session, and taken from it."""

    typed: tuple[Statement, ...] = ()
    loaded: tuple[RuleFile, ...] = ()
    #: The statements that were retracted. A loaded file keeps them, but they are out of force.
    retracted: frozenset[Statement] = frozenset()
    #: Predicates that may be read although no rule is left for them.
    declared: frozenset[Predicate] = frozenset()

    @property
    def statements(self) -> list[Statement]:
        """The user's rules that are in force."""
        loaded = (statement for file in self.loaded for statement in file.statements)
        return [*(rule for rule in loaded if rule not in self.retracted), *self.typed]

    def with_typed(self, rules: Sequence[Statement], defined: frozenset[Predicate]) -> Self:
        """With more typed rules. `defined` has the predicates that they derive or declare."""
        return replace(self, typed=(*self.typed, *rules), declared=self.declared | defined)

    def with_file(self, file: RuleFile) -> Self:
        """With all of a file's rules, in place of any earlier version of that file."""
        return replace(
            self,
            loaded=(*(earlier for earlier in self.loaded if earlier.name != file.name), file),
            retracted=frozenset(rule for rule in self.retracted if rule.file != file.name),
            declared=self.declared | file.defines,
        )

    def without(self, rules: Sequence[Statement]) -> Self:
        """With some rules retracted, whether they were typed or stand in a file."""
        typed = tuple(rule for rule in self.typed if rule not in rules)
        return replace(self, typed=typed, retracted=self.retracted | set(rules))


@dataclass(frozen=True)
class Assembly:
    """The program that a workspace amounts to."""

    program: Program
    #: The session's own files, whose comments are the help on their predicates.
    files: Sequence[RuleFile]
    #: For a name that a query may use, the predicate that it stands for: one that is private to
    #: some file, and so has that file as its `scope`.
    aliases: Mapping[Predicate, Predicate]
