"""The compounds that a theory's rules derive, read back by site and counted over training.

A *site* is a place in an example, such as a word with its parent. A compound file's rules give it
*compounds*: terms such as "a noun as the agent of a verb", which training must have too. Sites that
occur together are one *context* (see sites/kind.py). Sites are numbered, and the rules answer with
atoms compound(Site, Term).

There are two ways to get those atoms. A user's compound file is given every site of both corpora
(`_EverySite`). The shipped files, if unedited, are given one context as a *stand-in* for all that
have the same *likeness*, which is all that the file can see of them (`_StandIns`): `parent` cannot
tell "cat under see" from "dog under see" once the collapse has merged the nouns. Either way it is
the rules that derive each compound.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from logic.corpus import Example
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.solver.terms import term as term_text
from logic.solver.terms import value_of
from logic.theory.collapses import COMPOUND, INVOLVES, SIGMA, TAU
from logic.theory.encoding import Encoding
from logic.theory.maps import Maps
from logic.theory.sites import SITE_KINDS, Sites
from logic.theory.theory import Theory
from logic.theory.unedited import is_unedited

#: The terms of one site's compounds, as clingo prints them.
Terms = Sequence[str]


class Instance(NamedTuple):
    """One compound at one site of a test example."""

    term: str
    #: The table of its kind of site, and the context in that table.
    sites: Sites[Any]
    context: Any
    #: The positions that it is about: the site's own, and then any others that it involves.
    positions: tuple[int, ...]


class Compounds:
    """The compounds at all kinds of site, derived when their test contexts are asked about."""

    def __init__(self, theory: Theory, maps: Maps) -> None:
        #: How often training has each compound. It is complete for those that were given out.
        self.trained: Counter[str] = Counter()
        files = theory.collapse.compound_files
        are_shipped = theory.is_unedited and all(map(is_unedited, files))
        source_type = _StandIns if are_shipped else _EverySite
        #: One for each kind of site. All of them count into `trained`.
        self._sources = [
            source_type(theory, maps, theory.encoding.sites[kind], self.trained)
            for kind in theory.site_kinds
        ]
        if not are_shipped:
            # One compound may come from sites of several kinds, so all must have been counted.
            for source in self._sources:
                source.count_training()

    def of_contexts(self, numbers: Collection[int]) -> dict[int, Collection[str]]:
        """The compounds of some test contexts, each known by the number of its first site."""
        compounds: dict[int, Collection[str]] = {}
        for source in self._sources:
            asked = {
                c: number for c, number in source.sites.test_numbers.items() if number in numbers
            }
            for number, terms in zip(asked.values(), source.terms_of(asked), strict=True):
                compounds[number] = terms[0] if len(terms) == 1 else set().union(*terms)
        return compounds

    def instances(self, example: Example, wanted: Container[str]) -> Iterator[Instance]:
        """Where a test example has some compounds."""
        for source in self._sources:
            contexts = list(source.sites.contexts([example]))
            places = iter(source.sites.places(example))
            for context, of_sites in zip(contexts, source.terms_of(contexts), strict=True):
                for site, terms in enumerate(of_sites):
                    own = next(places)
                    for term in sorted(filter(wanted.__contains__, terms)):
                        others = source.involved(context, site, term)
                        positions = tuple(dict.fromkeys([*own, *others]))
                        yield Instance(term, source.sites, context, positions)


class _EverySite:
    """The compounds of one kind of site, derived from the whole facts."""

    def __init__(
        self, theory: Theory, maps: Maps, sites: Sites[Any], trained: Counter[str]
    ) -> None:
        self.sites = sites
        self._theory, self._maps, self._trained = theory, maps, trained

    def terms_of(self, contexts: Collection[Hashable]) -> list[list[Terms]]:
        """For each context, the compounds of each of its sites."""
        return [_in_context(self._derived, self.sites, c, self.sites.numbers) for c in contexts]

    def count_training(self) -> None:
        """Add the compounds of all training contexts to the shared counts."""
        for of_sites, count in zip(
            self.terms_of(self.sites.train), self.sites.train.values(), strict=True
        ):
            _add(self._trained, of_sites, count)

    def involved(self, context: Hashable, site: int, term: str) -> list[int]:
        """The positions that the file's involves(Site, Term, Node) names for one compound.

        `site` is an index among the context's sites. Only node sites can involve others.
        """
        if self.sites is not self._theory.encoding.nodes:
            return []
        numbers, rows = self._involvement(context)
        positions = {f"{term},{node}": position for position, node in enumerate(numbers)}
        return sorted(positions[row] for row in rows.get(numbers[site], ()) if row in positions)

    def _involvement(self, context: Hashable) -> tuple[range, Mapping[int, Sequence[str]]]:
        """The numbers of a context's sites, and for each the other arguments of involves/3."""
        return self.sites.site_numbers(context, self.sites.numbers), self._all_involvement

    @cached_property
    def _all_involvement(self) -> Mapping[int, Sequence[str]]:
        return _by_site(self._theory.database.texts(self._theory.program, INVOLVES))

    @cached_property
    def _derived(self) -> Mapping[int, Terms]:
        return _by_site(self._theory.database.texts(self._theory.program, COMPOUND))


class _StandIns(_EverySite):
    """The compounds of one kind of site, derived for one context of each likeness.

    Training is counted bit by bit: when a likeness is derived, so are its training contexts.
    """

    def __init__(
        self, theory: Theory, maps: Maps, sites: Sites[Any], trained: Counter[str]
    ) -> None:
        super().__init__(theory, maps, sites, trained)
        #: What has been derived so far, by likeness.
        self._terms: dict[Hashable, list[Terms]] = {}
        self._involvements: dict[Hashable, Mapping[int, Sequence[str]]] = {}

    def terms_of(self, contexts: Collection[Hashable]) -> list[list[Terms]]:
        likenesses = self._likeness(contexts)
        stand_ins = dict(zip(likenesses, contexts, strict=True))
        is_first_call = not self._terms
        if is_first_call and not self.sites.likeness_decides:
            # A training context of any likeness may have the same compounds, so all are needed.
            stand_ins |= zip(self._train_likenesses, self.sites.train, strict=True)
        if new := {like: c for like, c in stand_ins.items() if like not in self._terms}:
            numbers = self.sites.numbered(new.values())
            derived = self._derive(COMPOUND, numbers)
            for likeness, context in new.items():
                self._terms[likeness] = _in_context(derived, self.sites, context, numbers)
                _add(self._trained, self._terms[likeness], self._train_counts.get(likeness, 0))
        return [self._terms[likeness] for likeness in likenesses]

    def _involvement(self, context: Hashable) -> tuple[range, Mapping[int, Sequence[str]]]:
        numbers, (likeness,) = self.sites.numbered([context]), self._likeness([context])
        if likeness not in self._involvements:
            self._involvements[likeness] = self._derive(INVOLVES, numbers)
        return self.sites.site_numbers(context, numbers), self._involvements[likeness]

    def _derive(
        self, predicate: Predicate, numbers: Mapping[Hashable, int]
    ) -> Mapping[int, Sequence[str]]:
        """Run the rules on some contexts alone."""
        theory = self._theory
        return _by_site(theory.database.derive(theory.program, self._facts(numbers), predicate))

    @cached_property
    def _train_likenesses(self) -> list[Hashable]:
        return self._likeness(self.sites.train)

    @cached_property
    def _train_counts(self) -> dict[Hashable, int]:
        counts = dict.fromkeys(self._train_likenesses, 0)
        for likeness, count in zip(self._train_likenesses, self.sites.train.values(), strict=True):
            counts[likeness] += count
        return counts

    def _likeness(self, contexts: Iterable[Hashable]) -> list[Hashable]:
        return self.sites.likeness(contexts, self._class_of_path, self._maps.kinds)

    @cached_property
    def _class_of_path(self) -> dict[str, int]:
        return dict(zip(self._theory.encoding.paths, self._maps.classes, strict=True))

    def _facts(self, numbers: Mapping[Hashable, int]) -> Facts:
        """The facts of some contexts, with the classes and kinds of what they mention."""
        encoding, maps = self._theory.encoding, self._maps
        paths, words = set[str](), set[str]()
        for context in numbers:
            its_paths, its_words = self.sites.addresses_and_words(context)
            paths.update(its_paths)
            words.update(its_words)
        addresses = [encoding.address_number[path] for path in paths]
        return {
            SIGMA: lambda: [f"{encoding.terms[a]},{maps.class_texts[a]}" for a in addresses],
            TAU: lambda: [f"{encoding.quote(w)},{maps.kind_texts[maps.kinds[w]]}" for w in words],
            **{
                predicate: partial(self.sites.facts, predicate, numbers)
                for predicate, kind in SITE_KINDS.items()
                if encoding.sites[kind] is self.sites
            },
        }


def file_and_term(compound: str, encoding: Encoding) -> tuple[str, str]:
    """The name of the file that derives a compound, and the file's own term for it, to be shown."""
    match value := encoding.readable(value_of(compound)):
        case ("", (str(name), own)):  # the clingo tuple (Name, Term), a term with an empty name
            return name, term_text(own)
    return "an added rule", term_text(value)


def _by_site(atoms: Iterable[str]) -> dict[int, list[str]]:
    """From the arguments of atoms that begin with a site, to the other arguments for each site."""
    terms = defaultdict(list)
    for atom in atoms:
        site, _, term = atom.partition(",")
        if site.isdecimal():  # `Theory.check_effect` reports a compound of anything else
            terms[int(site)].append(term)
    return terms


def _in_context(
    derived: Mapping[int, Terms], sites: Sites[Any], context: Hashable, numbers: Mapping[Any, int]
) -> list[Terms]:
    return [derived.get(site, ()) for site in sites.site_numbers(context, numbers)]


def _add(counts: Counter[str], sites: Iterable[Terms], times: int) -> None:
    if times:  # a compound that training lacks must get no entry
        for term in chain.from_iterable(sites):
            counts[term] += times
