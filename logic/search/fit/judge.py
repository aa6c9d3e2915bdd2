"""Which test examples each candidate admits, as the ordinary gates derive it.

A *candidate* is a set of identifications, such as "merge agent and theme" or "merge the words of
category noun". It is turned into a collapse, under which the *gates* ask whether training has each
example's classes, its shape, its words in their classes (its *pairs*), and any combinations of
words.

That takes the solver a while, so candidates that differ only in their merged categories are one
*case*. A case is judged twice, with no category merged and with all. The examples that fail at the
gate of pairs are filed under the category of the failing word, and `refused` then puts together any
choice of categories from the two runs. So with nouns merged and verbs not, an example is refused if
one of its verbs stops it in the first run, or one of its nouns in the second.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logic.search.fit.collapse_file import base_files, facts_of, rules_of
from logic.search.fit.identifications import COMPOUNDS, Candidate, Menu, has_compound, subjects
from logic.solver import parse
from logic.solver.database import Database
from logic.solver.sharing import share_out
from logic.solver.statement import RuleFile, given
from logic.theory.collapses import Collapse, link
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement, Round
from logic.theory.theory import Criteria, Theory

#: Some test examples, as one bit for each. Sets of indices would make resampling many times slower.
ExampleBits = int

_NAME = "the fitted collapse"
#: clingo slows with each step and frees no symbol, so a solver starts afresh beyond these.
_MOST_CLUTTER = 170_000
_MOST_MEGABYTES = 400


class _Stops(NamedTuple):
    """The examples that the words of one category stop: in the first run, and in the second."""

    while_apart: ExampleBits
    once_merged: ExampleBits


class _Refusals(NamedTuple):
    """The examples that the candidates of one case do not admit."""

    #: Whichever categories are merged.
    always: ExampleBits
    #: Words without a category are under "".
    by_category: dict[str, _Stops]


def case_of(candidate: Candidate) -> Candidate:
    """What the solver must be asked about. Candidates with one case cost no more than one.

    A pair holds one word, so its fate depends on one category, and the other gates see no words. A
    compound may join words of two categories, so a candidate that demands one is a case of its own.
    """
    if has_compound(candidate):
        return candidate
    return frozenset(made for made in candidate if made.kind != "category")


class Judge:
    """Asks the solvers about each case once, and keeps the answers. A `Database` is one solver."""

    def __init__(self, corpora: Corpora, criteria: Criteria, menu: Menu) -> None:
        self._corpora, self._criteria, self._menu = corpora, criteria, menu
        self._cases: dict[Candidate, _Refusals] = {}
        #: The rule files that were written for candidates, by their text.
        self._parsed: dict[str, RuleFile] = {}
        # An edited gate may look at a word anywhere, and then each candidate is judged alone.
        self._shares_cases = corpora.theory("id", criteria).is_unedited

    def judge_all(self, candidates: Iterable[Candidate]) -> None:
        """Judge those whose case is new."""
        new = sorted(set(map(self._case, candidates)) - self._cases.keys(), key=sorted)
        judged = share_out(self._corpora.databases, self._judge, new)
        self._cases.update(zip(new, judged, strict=True))

    def refused(self, candidate: Candidate) -> ExampleBits:
        """The examples that fail some gate under a candidate that has been judged."""
        refused, by_category = self._cases[self._case(candidate)]
        merged = subjects(candidate, "category")
        for category, stops in by_category.items():
            refused |= stops.once_merged if category in merged else stops.while_apart
        return refused

    def bits(self, indices: Iterable[int]) -> ExampleBits:
        """The examples with these indices. The first of the test set has the highest bit."""
        digits = ["0"] * len(self._corpora.test.examples)
        for index in indices:
            digits[index] = "1"
        return int("".join(digits), 2)

    def digits(self, examples: ExampleBits) -> str:
        """For each test example in order, "1" if it is among these, and else "0"."""
        return f"{examples:0{len(self._corpora.test.examples)}b}"

    def _case(self, candidate: Candidate) -> Candidate:
        return case_of(candidate) if self._shares_cases else candidate

    def _judge(self, database: Database, case: Candidate) -> _Refusals:
        if database.worker.megabytes() > _MOST_MEGABYTES:
            database.restart()
        database.clear(_MOST_CLUTTER)
        if self._shares_cases and not has_compound(case):
            return self._judge_twice(database, case)
        verdicts = self._judgement(database, case).verdicts
        refused = (index for index, verdict in enumerate(verdicts) if verdict != "admissible")
        return _Refusals(self.bits(refused), by_category={})

    def _judge_twice(self, database: Database, case: Candidate) -> _Refusals:
        """Judge a case with its categories apart, and ask the gate of pairs again with all merged.

        A *round* asks one gate about some examples, and has those that it stops.
        """
        apart = self._judgement(database, case)
        # Only the gate of pairs can tell which categories are merged, so it is asked last.
        passing: Sequence[int] = range(len(self._corpora.test.examples))
        stopped: set[int] = set()
        for gate, sort_of_part in apart.gates.items():
            if sort_of_part is apart.quotient.pairs:
                pair_gate = gate
            else:
                stopped.update(apart.round(gate, passing).stopped)
                passing = [index for index in passing if index not in stopped]
        merged = self._judgement(database, case.union(self._menu.categories))
        while_apart = self._by_category(apart.round(pair_gate, passing))
        once_merged = self._by_category(merged.round(pair_gate, passing))
        by_category = {
            category: _Stops(while_apart.get(category, 0), once_merged.get(category, 0))
            for category in while_apart | once_merged
        }
        return _Refusals(self.bits(stopped), by_category)

    def _by_category(self, of_pairs: Round) -> dict[str, ExampleBits]:
        """The examples that stop in this round, under the category of each failing word."""
        # A *carrier* is here the number of one word at one address. `carriers` has each example's.
        words, carriers = self._corpora.encoding.test_pairs.words, of_pairs.sort.carriers
        indices = defaultdict(list)
        for index in of_pairs.stopped:
            for carrier in of_pairs.failing.intersection(carriers[index]):
                indices[self._menu.category_of.get(words[carrier], "")].append(index)
        return {category: self.bits(stopped) for category, stopped in indices.items()}

    def _judgement(self, database: Database, candidate: Candidate) -> Judgement:
        collapse = self._collapse(database, candidate)
        return Judgement(Theory(database, self._corpora.encoding, collapse, self._criteria))

    def _collapse(self, database: Database, candidate: Candidate) -> Collapse:
        """A collapse that means the same as the file that `collapse_text` writes.

        Shipped files are linked as they are where possible, since only then do shortcuts apply. The
        candidate's merges and categories go in as facts.
        """
        files = self._rule_files(database, candidate)
        collapse = link(_NAME, files)
        # Linking makes a file's predicates private to it, so each fact must be renamed likewise.
        private = {p: p._replace(scope=file.name) for file in files for p in file.declared}
        facts = [
            statement.renamed(private)
            for name, rows in facts_of(candidate).items()
            for statement in given(name, rows)
        ]
        return collapse._replace(statements=(*collapse.statements, *facts))

    def _rule_files(self, database: Database, candidate: Candidate) -> list[RuleFile]:
        """The rules that read the candidate's facts, and the files that it follows."""
        followed = {made: rules for made, rules in self._menu.files.items() if made in candidate}
        # The shipped compounds can stand beside the base rules. Any other file may class addresses
        # or words too, so it is written into one file with them.
        beside = [rules for rules in followed.values() if rules.name in COMPOUNDS]
        united = {made: rules for made, rules in followed.items() if rules.name not in COMPOUNDS}
        if united:
            files = [self._parse(database, rules_of(candidate, united))]
        else:
            files = [database.shipped(name) for name in base_files(candidate)]
        return files + [file for rules in beside for file in rules.files]

    def _parse(self, database: Database, text: str) -> RuleFile:
        if text not in self._parsed:
            with database.lock:
                self._parsed[text] = database.worker.call(parse.parse, text, _NAME)
        return self._parsed[text]
