"""The collapse that a candidate stands for, ready for a solver.

A *candidate* is a set of identifications. Most are stated as facts: "merge agent and theme" is
`merged("agent", "theme")`. The *base* rules, two files of rules/search/fit/, read those facts and
derive sigma (each address's class) and tau (each word's kind). An identification may also be a
whole rule file, which the candidate then *follows*: that file's rules are added to the base.

`collapse_text` writes all this as one file for the user. The collapse that is made here means the
same, but keeps shipped files whole where it can. Judging is quicker under a file that is known to
be shipped and unedited: last.lp, for one, is then run on one address for each label, not on all.
"""

from __future__ import annotations

from collections.abc import Mapping

from logic.search.fit.collapse_file import base_files, facts_of, rules_of
from logic.search.fit.identifications import COMPOUNDS, Candidate, Identification
from logic.solver import parse
from logic.solver.database import Database
from logic.solver.statement import RuleFile, given
from logic.theory.collapses import Collapse, link

_NAME = "the fitted collapse"


class CandidateCollapses:
    """Makes candidates into collapses. `files` has the rules of each file that may be followed."""

    def __init__(self, files: Mapping[Identification, Collapse]) -> None:
        self._files = files
        #: The rule files that were written for candidates, by their text.
        self._parsed: dict[str, RuleFile] = {}

    def of(self, candidate: Candidate, database: Database) -> Collapse:
        """The candidate's rules and facts. The `database` is the solver that parses the rules."""
        files = self._rule_files(candidate, database)
        collapse = link(_NAME, files)
        # `link` keeps files apart by giving their predicates the file's name as a *scope*. A fact
        # such as merged/2 reaches the file that declares it only if it has that scope too.
        scoped = {
            predicate: predicate._replace(scope=file.name)
            for file in files
            for predicate in file.declared
        }
        facts = [
            statement.renamed(scoped)
            for name, rows in facts_of(candidate).items()
            for statement in given(name, rows)
        ]
        return collapse._replace(statements=(*collapse.statements, *facts))

    def _rule_files(self, candidate: Candidate, database: Database) -> list[RuleFile]:
        """The base rules and the followed files.

        Of a collapse's files, only one may derive sigma and only one tau, and the base does both.
        The shipped compound files derive neither, so they stay whole. Any other file might, so
        `rules_of` rewrites it and the base as one file.
        """
        compound_files: list[RuleFile] = []
        to_rewrite: dict[Identification, Collapse] = {}
        for identification, followed in self._files.items():
            if identification not in candidate:
                continue
            if followed.name in COMPOUNDS:
                compound_files += followed.files
            else:
                to_rewrite[identification] = followed
        if to_rewrite:
            return [self._parse(rules_of(candidate, to_rewrite), database), *compound_files]
        return [*map(database.shipped, base_files(candidate)), *compound_files]

    def _parse(self, text: str, database: Database) -> RuleFile:
        if text not in self._parsed:
            with database.lock:  # its solver's process takes one call at a time
                self._parsed[text] = database.worker.call(parse.parse, text, _NAME)
        return self._parsed[text]
