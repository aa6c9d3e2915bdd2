"""The compounds of the test set, and how often training has each.

A *site* is a place in an example, such as "cat" under "see". A compound file's rules give it
*compounds*: combinations of words that training must have too. Here a compound is its clingo term,
as text. It starts with the name of its file, so with words merged by category, that site may have

    ("parent",("verb",arg,"noun"))

Each kind of site has a table of its *contexts* (see sites/kind.py). A context is the sites that the
rules must see together: mostly just one, but for a file that reads word order, all the sites of one
example. Equal contexts are derived once.

For each kind, a `CompoundSource` has the rules derive the compounds. `EverySite` gives the rules
every context. `StandIns` gives them one of all the contexts that look alike, and so has the same
answers sooner. It knows what looks alike only to the shipped rules, so it serves only for those.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from typing import Any, NamedTuple

from logic.corpus import Example
from logic.solver.terms import Compound as ClingoTerm
from logic.solver.terms import term as term_text
from logic.solver.terms import value_of
from logic.theory.compounds.every_site import EverySite
from logic.theory.compounds.source import CompoundSource
from logic.theory.compounds.stand_ins import StandIns
from logic.theory.encoding import Encoding
from logic.theory.maps import Maps
from logic.theory.sites import Sites
from logic.theory.theory import Theory
from logic.theory.unedited import is_unedited


class Instance(NamedTuple):
    """One compound at one site of a test example."""

    term: str
    #: The table of its kind of site, and the context in that table.
    sites: Sites[Any]
    context: Any
    #: The indices of the example's words that it is about: the site's own, and then any others.
    positions: tuple[int, ...]


class Compounds:
    """The compounds at all kinds of site, derived when their test contexts are asked about."""

    def __init__(self, theory: Theory, maps: Maps) -> None:
        #: How often training has each compound. The sources add to it as they go, and it is
        #: complete for every compound that a method here has returned.
        self.trained: Counter[str] = Counter()
        tables = [theory.encoding.sites[kind] for kind in theory.site_kinds]
        are_shipped = theory.is_unedited and all(map(is_unedited, theory.collapse.compound_files))
        self._sources: Sequence[CompoundSource]
        if are_shipped:
            self._sources = [StandIns(theory, maps, table, self.trained) for table in tables]
        else:
            self._sources = [EverySite(theory, table, self.trained) for table in tables]

    def of_contexts(self, numbers: Collection[int]) -> dict[int, Collection[str]]:
        """The compounds of some test contexts, each known by the number of its first site."""
        compounds: dict[int, Collection[str]] = {}
        for source in self._sources:
            test_numbers = source.sites.test_numbers
            contexts = [context for context, number in test_numbers.items() if number in numbers]
            for context, by_site in zip(contexts, source.compounds(contexts), strict=True):
                has_one_site = len(by_site) == 1  # most contexts do, and then need no new set
                merged = by_site[0] if has_one_site else set().union(*by_site)
                compounds[test_numbers[context]] = merged
        return compounds

    def instances(self, example: Example, wanted: Container[str]) -> Iterator[Instance]:
        """Where a test example has some compounds."""
        for source in self._sources:
            contexts = list(source.sites.contexts([example]))
            places = iter(source.sites.places(example))  # one for each site, in the same order
            for context, by_site in zip(contexts, source.compounds(contexts), strict=True):
                for site_index, terms in enumerate(by_site):
                    site_positions = next(places)
                    for term in sorted(term for term in terms if term in wanted):
                        involved = source.involved(context, site_index, term)
                        positions = tuple(dict.fromkeys([*site_positions, *involved]))
                        yield Instance(term, source.sites, context, positions)


def file_and_term(compound: str, encoding: Encoding) -> tuple[str, str]:
    """The name of the file that derives a compound, and the file's own term for it, to be shown."""
    match value := encoding.readable(value_of(compound)):
        case ClingoTerm(name="", arguments=(str(name), untagged)):  # clingo's tuple (Name, Term)
            return name, term_text(untagged)
    return "an added rule", term_text(value)
