"""Closing a set of examples under free recombination.

An *address* is the path of labels to a node of a tree, and a *template* is all the addresses of one
tree. An *assignment* fills a template with a word at each address. Take two of them:

    address    the cat napped    the dog ran    factor
    ROOT       nap               run            {nap, run}
    agent      cat               dog            {cat, dog}

The words at one address are a *factor*. The *closure* is the product of the factors: here four
assignments, of either noun with either verb. A set that equals its closure is a *fixed point*.

`close` closes examples. `admissible` gives *Adm*, a product too: its factors are the training words
that a *collapse* (a choice of addresses and words that count as the same) admits at each address.
rules/queries/closure.lp decides both. This file gives it facts, and reads its answers.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from logic.corpus import Example
from logic.corpus.address import ROOT, split
from logic.corpus.example import siblings
from logic.errors import KanlogError, did_you_mean
from logic.presentation import Table, Tabular, listed, place
from logic.solver.engine import Engine
from logic.solver.terms import Compound, Value, quote
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora
from logic.theory.encoding import Encoding, Template
from logic.theory.theory import Criteria, Theory

#: One word for each address of a template, in the template's order.
Assignment = tuple[str, ...]

#: The same few addresses and words are quoted for every example.
_quote = lru_cache(maxsize=2**16)(quote)


@dataclass(frozen=True)
class Closure(Tabular):
    """All the ways to fill one template, with a word from the factor of each address.

    Iterating lists them lazily. `in` takes an example, or a word for each address. In the terms of
    formal concept analysis, which the rules use, `factors` is the intent, and they are the extent.

    >>> from logic.corpus import parse_form
    >>> closed = close([parse_form("nap ( agent = cat )"), parse_form("run ( agent = dog )")])
    >>> closed.size, closed.is_fixed_point, ("nap", "dog") in closed
    (4, False, True)
    """

    #: The addresses, sorted, once for each position.
    template: Template
    #: The sorted words at each address.
    factors: Mapping[str, tuple[str, ...]] = field(repr=False)
    #: The number of different assignments that were closed. None for Adm.
    given: int | None
    #: Whether closing added nothing to them. Adm is always its own closure.
    is_fixed_point: bool

    @property
    def size(self) -> int:
        """The exact number of assignments in the closure."""
        return math.prod(len(self.factors[address]) for address in self.template)

    def __iter__(self) -> Iterator[Assignment]:
        return product(*(self.factors[address] for address in self.template))

    def __contains__(self, candidate: Example | Sequence[str]) -> bool:
        return self.contains([candidate])[0]

    def contains(self, candidates: Iterable[Example | Sequence[str]]) -> list[bool]:
        """Whether each candidate lies in the closure. An example of another template does not."""
        assignments = [self._assignment(candidate) for candidate in candidates]
        on_template = {number: words for number, words in enumerate(assignments) if words}
        if not on_template:
            return [False] * len(assignments)
        # This closure is concept 0, on template 0. The rules call an assignment a section.
        facts = {
            "concept/2": ["0,0"],
            "factor/3": [
                f"0,{_quote(address)},{_quote(word)}"
                for address, words in self.factors.items()
                for word in words
            ],
            "section/2": [f"{number},0" for number in on_template],
            "assigns/3": [
                f"{number},{_quote(address)},{_quote(word)}"
                for number, words in on_template.items()
                for address, word in zip(self.template, words, strict=True)
            ],
        }
        inside = {number for _, number in _grounded(facts).rows("extent", 2)}
        return [number in inside for number in range(len(assignments))]

    def _assignment(self, candidate: Example | Sequence[str]) -> Assignment | None:
        """A candidate's words in the template's order. None for an example of another template."""
        if isinstance(candidate, Example):
            return assignment(candidate) if candidate.shape.template == self.template else None
        if isinstance(candidate, str) or len(candidate) != len(self.template):
            raise KanlogError(
                f"an assignment is a sequence of {len(self.template):,} words",
                hint=f"give one for each of: {listed(list(map(place, self.template)))}",
            )
        return tuple(candidate)

    @property
    def summary(self) -> str:
        size = f"{Decimal(self.size):,}"  # an int this long may refuse to be printed
        if self.given is None:
            return f"Adm has size {size}"
        verdict = "a fixed point" if self.is_fixed_point else "not a fixed point"
        return f"The set has size {self.given:,} and its closure {size}, so it is {verdict}"

    def tables(self) -> list[Table]:
        rows = [
            [place(address), listed(self.factors[address], ", "), len(self.factors[address])]
            for address in self.template
        ]
        return [Table(self.summary, ["address", "factor", "words"], rows, left=2)]

    def records(self) -> list[dict[str, Any]]:
        """One for each word of each factor."""
        return [
            {"address": address, "word": word}
            for address, words in self.factors.items()
            for word in words
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "template": list(self.template),
            "factors": {address: list(words) for address, words in self.factors.items()},
            "size": self.size,
            "given": self.given,
            "fixed_point": self.is_fixed_point,
        }


def closure(
    corpora: Corpora,
    examples: Iterable[int | Example] | None,
    template: str | Iterable[str] | Example | None,
    collapse: CollapseSpec,
    criteria: Criteria,
) -> Closure:
    """The closure of some examples or test lines, or else Adm on a template under a collapse."""
    asks_for_adm = (template, collapse, criteria) != (None, "id", Criteria())
    if examples is not None and not asks_for_adm:
        return close(_as_examples(corpora, examples))
    if examples is not None or template is None:
        raise KanlogError("give either examples, or a template with a collapse")
    if isinstance(template, Example):
        template = template.shape.template
    elif isinstance(template, str):  # such as "ROOT agent, theme"
        names = re.findall(r"[^\s,]+", template)
        template = [name for name in names if name != place(ROOT)]
    theory = corpora.theory(collapse, criteria)
    theory.refuse_compounds("a closure is a product of sets of words")
    return admissible(theory, template)


def _as_examples(corpora: Corpora, examples: Iterable[int | Example]) -> Iterator[Example]:
    """The examples, where a number stands for the test example on that line."""
    on_line = {example.line: example for example in corpora.test.examples}
    for given in examples:
        if isinstance(given, Example):
            yield given
        else:
            yield on_line.get(given) or corpora.example(given)  # which raises, with a hint


def assignment(example: Example) -> Assignment:
    """An example's words in the order of its template. Siblings keep their own order."""
    return tuple(word for _, word in sorted(example.positions(), key=itemgetter(0)))


def close(examples: Iterable[Example]) -> Closure:
    """The closure of some examples of one template."""
    closures = close_each(examples)
    if not closures:
        raise KanlogError("there is no example to close")
    if len(closures) > 1:
        raise KanlogError(
            f"the examples have {len(closures):,} templates, and so no common closure",
            hint="close_each closes each template's examples apart",
        )
    return closures[0]


def close_each(examples: Iterable[Example]) -> list[Closure]:
    """The closure of each template's examples, in the order in which the templates first occur."""
    sets: dict[Template, list[Assignment]] = defaultdict(list)
    for example in examples:
        sets[example.shape.template].append(assignment(example))
    return close_assignments(sets)


def close_assignments(sets: Mapping[Template, Iterable[Assignment]]) -> list[Closure]:
    """The closure of each template's set, which must not be empty."""
    distinct = {template: list(dict.fromkeys(sets[template])) for template in sets}
    engine = _grounded(_facts_of_sets(distinct))
    words_at: dict[tuple[int, str], list[str]] = defaultdict(list)
    for template_number, address, word in sorted(engine.rows("intent", 3)):
        words_at[template_number, address].append(word)
    fixed_points = {template_number for (template_number,) in engine.rows("fixed_point", 1)}
    return [
        Closure(
            template,
            factors={address: tuple(words_at[number, address]) for address in template},
            given=len(assignments),
            is_fixed_point=number in fixed_points,
        )
        for number, (template, assignments) in enumerate(distinct.items())
    ]


def _facts_of_sets(sets: Mapping[Template, Sequence[Assignment]]) -> dict[str, list[str]]:
    """Sets of assignments as facts. Templates are numbered from 0, and so are all assignments.

    test_member(Template, Address)            the template has this address
    repeats(Template, Address, Times)         so many siblings share the address
    selected(Assignment, Template)            the assignment is in the template's set
    assigns(Assignment, Address, Word)        it has this word at this address
    sibling(Assignment, Address, Copy, Word)  which of those siblings has the word
    """
    facts: dict[str, list[str]] = defaultdict(list)
    assignment_number = 0
    for template_number, (template, assignments) in enumerate(sets.items()):
        addresses = [_quote(address) for address in template]
        for address, times in Counter(addresses).items():
            facts["test_member/2"].append(f"{template_number},{address}")
            if times > 1:
                facts["repeats/3"].append(f"{template_number},{address},{times}")
        siblings_share_an_address = len(set(addresses)) < len(addresses)
        for words in assignments:
            pairs = list(zip(addresses, map(_quote, words), strict=True))
            facts["selected/2"].append(f"{assignment_number},{template_number}")
            for address, word in pairs:
                facts["assigns/3"].append(f"{assignment_number},{address},{word}")
            if siblings_share_an_address:
                for address, copy, word in siblings(pairs):
                    facts["sibling/4"].append(f"{assignment_number},{address},{copy},{word}")
            assignment_number += 1
    return facts


def admissible(theory: Theory, paths: Iterable[str]) -> Closure:
    """Adm: the training words that a theory, the rules under a collapse, admits at each address.

    The template is these addresses and all their ancestors. Training need not have that shape.
    """
    template = _with_ancestors(paths)
    addresses = _address_terms(theory.encoding, template)
    asking = theory.extended(
        "queries/closure.lp",
        adm_address=[(term,) for term in addresses.term_of.values()],
        child=addresses.child_facts,
        path=addresses.path_facts,
    )
    words_at = defaultdict(list)
    for term, word in sorted(asking.terms("adm_word", 2)):
        words_at[term].append(word)
    factors = {path: tuple(words_at[term]) for path, term in addresses.term_of.items()}
    return Closure(template, factors, given=None, is_fixed_point=True)


def _with_ancestors(paths: Iterable[str]) -> Template:
    """The template that has these addresses, as often as they are given, and their ancestors."""
    counts = Counter(paths)
    counts[ROOT] = 1
    for address in list(counts):
        path = address
        while path:
            parent, label = split(path)
            if not label or (not parent and path.startswith(".")):
                raise KanlogError(f"the address {address} has an empty label")
            counts.setdefault(parent, 1)
            path = parent
    return tuple(sorted(counts.elements()))


class _AddressTerms(NamedTuple):
    """A template's addresses as the rules know them, by terms such as addr(7)."""

    term_of: dict[str, Compound]
    #: For addresses that neither corpus has: child(Parent, Label, Address), path(Address, Text).
    child_facts: list[tuple[Value, ...]]
    path_facts: list[tuple[Value, ...]]


def _address_terms(encoding: Encoding, template: Template) -> _AddressTerms:
    """`encoding` numbers the corpora's addresses. Any other address gets a number beyond those."""
    labels = {label for _, label, _ in encoding.edges}
    term_of: dict[str, Compound] = {}
    addresses = _AddressTerms(term_of, child_facts=[], path_facts=[])
    for path in dict.fromkeys(template):  # it is sorted, so a parent precedes its children
        if path in encoding.address_number:
            term_of[path] = encoding.address(path)
            continue
        parent, label = split(path)
        if label not in labels:
            hint = did_you_mean(label, sorted(labels))
            raise KanlogError(f"neither corpus has the label {label!r}", hint=hint)
        term_of[path] = Compound("addr", (len(encoding.paths) + len(term_of),))
        addresses.child_facts.append((term_of[parent], label, term_of[path]))
        addresses.path_facts.append((term_of[path], path))
    return addresses


def _grounded(facts: Mapping[str, Sequence[str]]) -> Engine:
    """The closure's rules over facts that come from no corpus, such as {"selected/2": ["1,0"]}."""
    engine = Engine()
    for predicate, arguments in facts.items():
        name, arity = predicate.split("/")
        engine.load(name, int(arity), arguments)
    engine.ground(files=["queries/closure.lp"])
    return engine
