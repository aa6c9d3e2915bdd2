"""Finding misspelt names in users' rule files. rules/typing/names.lp judges them.

A user's rules constrain trees, naming the operations, sorts and words of their *signature*. A
misspelt name, as in `op(N, "call")` for "Call", would match nothing and so forbid nothing. Each
occurrence of a constant is a numbered *use*, and a *column* is one argument of one predicate. From
the variables that join columns, names.lp works out which uses must be names of the signature.

This module writes the facts that say where each constant and each variable stands, and words the
error. A word can be checked only if its node's sort has a closed vocabulary. So in

    violation(N, no) :- op(P, "Play"), child(P, 0, N), word(N, "do").

further facts let names.lp find that sort. `applies` says that P is a Play, `below` that N is its
first argument, `word_of` that the last atom is about N, and `in_atom` that "do" stands in that
atom. `said` is for a rule that names the sort outright.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from logic.errors import RuleError, did_you_mean
from logic.solver.statement import Statement
from logic.solver.terms import Compound, Value, term
from logic.solver.written_atoms import EQUALITY, WrittenArgument, WrittenAtom, written_atoms
from qvr_bridge.checking.facts import FactRows, grounded, signature_rows, vocabulary_rows
from qvr_bridge.signature import SignatureData


class Use(NamedTuple):
    """One occurrence of a constant."""

    value: Value
    file: str
    line: int


class WrittenNames(NamedTuple):
    """The facts of names.lp that describe some rules, and the uses that they number."""

    rows: FactRows  # by predicate, the arguments of each fact
    uses: list[Use]

    def check(self, signature: SignatureData) -> None:
        """Raise for the first name that can match nothing in a term of this signature."""
        if not self.uses:
            return
        words = vocabulary_rows(signature)
        # Run names.lp over the facts. `rows(name, arity)` gives the arguments of what it derives.
        engine = grounded({**signature_rows(signature), "vocabulary": words, **self.rows}, "names")
        known: dict[str, list[str]] = {  # in quotes, as `term` and a rule write them
            "operation": list(map(term, signature.operations)),
            "sort": list(map(term, signature.sorts)),
            "word": [term(word) for _, word in words],
        }
        # unknown(Use, Noun): the constant is meant as a key of `known`, and is no such name.
        unknown = [(number, noun.name) for number, noun in engine.rows("unknown", 2)]
        # listed_word(Use, Value): a user's own list has this word, and the signature does not. That
        # is allowed, unless the word is a known one in another case or without its quotes. So with
        # the one known word "do", banned("do"; "re") passes, and banned("Do") and banned(do) fail.
        loose_words = set(map(_loosely, known["word"]))
        for number, value in engine.rows("listed_word", 2):
            if _loosely(term(value)) in loose_words:
                unknown.append((number, "word"))
        if unknown:
            number, noun = min(unknown)
            raise _unknown_name(signature, self.uses[number], noun, known[noun])


def _unknown_name(signature: SignatureData, use: Use, noun: str, known: list[str]) -> RuleError:
    """The error for a constant that is none of the `known` operations, sorts or words."""
    written = term(use.value)
    alike = [name for name in known if _loosely(name) == _loosely(written)]
    return RuleError(
        f"the signature {signature.name} has no {noun} {written}",
        file=use.file,
        line=use.line,
        hint=f"did you mean {alike[0]}?" if alike else did_you_mean(written, known),
    )


def _loosely(written: str) -> str:
    """A name without its quotes or its case."""
    return written.strip('"').casefold()


def written_names(statements: Sequence[Statement]) -> WrittenNames:
    """Where some users' rules write constants and variables."""
    names = WrittenNames(defaultdict(list), [])
    for rule, statement in enumerate(statements):
        for number, atom in enumerate(written_atoms(statement)):
            if atom.name == EQUALITY:
                _add_equality(names, rule, statement, atom)
            else:
                # A Compound with no name is a clingo tuple; this one identifies the atom.
                _add_atom(names, rule, statement, atom, Compound("", (rule, number)))
                _add_sort_of_node(names, rule, atom)
    return names


def _new_use(names: WrittenNames, statement: Statement, value: Value) -> int:
    """Note an occurrence of a constant, and return its number."""
    names.uses.append(Use(value, statement.file, statement.line))
    return len(names.uses) - 1


def _add_equality(names: WrittenNames, rule: int, statement: Statement, atom: WrittenAtom) -> None:
    """Note the constants that a variable is compared with, on either side."""
    for left, right in (atom.arguments, atom.arguments[::-1]):
        if left.variable:
            for value in right.constants:
                use = _new_use(names, statement, value)
                names.rows["compared"].append((use, rule, left.variable, value))


def _add_atom(
    names: WrittenNames, rule: int, statement: Statement, atom: WrittenAtom, identity: Compound
) -> None:
    """Note the column in which each variable and each constant of an atom stands."""
    for place, argument in enumerate(atom.arguments):
        column = Compound("", (atom.name, len(atom.arguments), place))
        if argument.variable:
            names.rows["variable_in"].append((rule, argument.variable, column))
        for value in argument.constants:
            use = _new_use(names, statement, value)
            names.rows["constant"].append((use, rule, column, value))
            names.rows["in_atom"].append((use, identity))
    match atom.name, atom.arguments:
        case "word", [WrittenArgument(variable=str(node)), _]:
            names.rows["word_of"].append((rule, identity, node))


def _add_sort_of_node(names: WrittenNames, rule: int, atom: WrittenAtom) -> None:
    """Note what an atom tells of the sort of a node, so that the node's words can be checked."""
    if atom.is_negated:
        return
    match atom.name, atom.arguments:
        # An argument is (variable, constants): `(str(node), _)` is a variable, and `(_, [sort])` is
        # one constant. expected/2 gives the sort that a node's place demands.
        case "has_sort" | "expected", [(str(node), _), (_, [sort])]:
            names.rows["said"].append((rule, node, sort))
        case "op", [(str(node), _), (_, [operation])]:
            names.rows["applies"].append((rule, node, operation))
        case "child", [(str(parent), _), (_, [slot]), (str(node), _)]:
            names.rows["below"].append((rule, parent, slot, node))
