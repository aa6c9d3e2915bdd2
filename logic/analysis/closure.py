"""Closing a set of examples under free recombination.

From *the cat napped* and *the dog ran*, recombination gives four sentences: either noun with either
verb. The words at one address are a *factor*, and the closure is the product of the factors.

`close` closes examples. `admissible` gives the paper's Adm: the product of the words that a
collapse admits at each address of a template. rules/queries/closure.lp decides both.

An *address* is a path of labels in a tree, and a *template* is all the addresses of one. A
*collapse* says which addresses and words count as the same, and so admits more than training has.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import count, product
from operator import itemgetter
from typing import Any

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

    As a formal concept, its intent is `factors`, and its extent is their product. Iterating lists
    that product lazily. `in` takes an example, or a word for each address.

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
        fitting = {number: words for number, words in enumerate(assignments) if words}
        if not fitting:
            return [False] * len(assignments)
        # This closure is concept 0, on template 0. The rules call each candidate a section.
        rows = {
            "concept/2": ["0,0"],
            "factor/3": [
                f"0,{_quote(address)},{_quote(word)}"
                for address, words in self.factors.items()
                for word in words
            ],
            "section/2": [f"{number},0" for number in fitting],
            "assigns/3": [
                f"{number},{_quote(address)},{_quote(word)}"
                for number, words in fitting.items()
                for address, word in zip(self.template, words, strict=True)
            ],
        }
        inside = {number for _, number in _grounded(rows).rows("extent", 2)}
        return [number in inside for number in range(len(assignments))]

    def _assignment(self, candidate: Example | Sequence[str]) -> Assignment | None:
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
    """See `Study.closure`."""
    if examples is not None and (template, collapse, criteria) == (None, "id", Criteria()):
        by_line = {example.line: example for example in corpora.test.examples}

        def on_line(line: int) -> Example:
            return by_line.get(line) or corpora.example(line)  # which raises, with a hint

        return close(item if isinstance(item, Example) else on_line(item) for item in examples)
    if examples is not None or template is None:
        raise KanlogError("give either examples, or a template with a collapse")
    if isinstance(template, Example):
        template = template.shape.template
    elif isinstance(template, str):
        names = re.findall(r"[^\s,]+", template)
        template = [name for name in names if name != place(ROOT)]
    theory = corpora.theory(collapse, criteria)
    theory.refuse_compounds("a closure is a product of sets of words")
    return admissible(theory, template)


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
    distinct = [list(dict.fromkeys(assignments)) for assignments in sets.values()]
    rows: dict[str, list[str]] = defaultdict(list)
    sections = count()  # the rules know each template by a number, and each assignment by another
    for number, (template, assignments) in enumerate(zip(sets, distinct, strict=True)):
        copies = Counter(map(_quote, template))
        rows["test_member/2"] += (f"{number},{address}" for address in copies)
        rows["repeats/3"] += (
            f"{number},{address},{times}" for address, times in copies.items() if times > 1
        )
        for words, section in zip(assignments, sections, strict=False):
            pairs = list(zip(map(_quote, template), map(_quote, words), strict=True))
            rows["selected/2"].append(f"{section},{number}")
            rows["assigns/3"] += (f"{section},{address},{word}" for address, word in pairs)
            if len(copies) < len(template):  # some siblings share an address
                rows["sibling/4"] += (
                    f"{section},{address},{copy},{word}" for address, copy, word in siblings(pairs)
                )
    engine = _grounded(rows)
    intents: dict[tuple[int, str], list[str]] = defaultdict(list)
    for number, address, word in sorted(engine.rows("intent", 3)):
        intents[number, address].append(word)
    fixed = set(engine.rows("fixed_point", 1))
    return [
        Closure(
            template,
            {address: tuple(intents[number, address]) for address in template},
            len(distinct[number]),
            (number,) in fixed,
        )
        for number, template in enumerate(sets)
    ]


def admissible(theory: Theory, paths: Iterable[str]) -> Closure:
    """Adm: the training words that a theory admits at each address of a template.

    The template is these addresses and all their ancestors. Gate G2 plays no part.
    """
    template = _with_ancestors(paths)
    terms, new_facts = _address_terms(theory.encoding, template)
    asked = [(term,) for term in terms.values()]
    words = defaultdict(list)
    extended = theory.extended("queries/closure.lp", adm_address=asked, **new_facts)
    for address, word in sorted(extended.terms("adm_word", 2)):
        words[address].append(word)
    factors = {path: tuple(words[term]) for path, term in terms.items()}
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


def _address_terms(
    encoding: Encoding, template: Template
) -> tuple[dict[str, Compound], dict[str, Any]]:
    """The term of each address, and the facts that introduce those which neither corpus has."""
    labels = {label for _, label, _ in encoding.edges}
    terms: dict[str, Compound] = {}
    new: dict[str, list[tuple[Value, ...]]] = {"child": [], "path": []}
    for path in dict.fromkeys(template):
        if path in encoding.address_number:
            terms[path] = encoding.address(path)
            continue
        parent, label = split(path)
        if label not in labels:
            hint = did_you_mean(label, sorted(labels))
            raise KanlogError(f"neither corpus has the label {label!r}", hint=hint)
        terms[path] = Compound("addr", (len(encoding.paths) + len(terms),))
        new["child"].append((terms[parent], label, terms[path]))
        new["path"].append((terms[path], path))
    return terms, new


def _grounded(rows: Mapping[str, Sequence[str]]) -> Engine:
    """The closure's rules over facts that come from no corpus, such as {"selected/2": ["1,0"]}."""
    engine = Engine()
    for predicate, arguments in rows.items():
        name, arity = predicate.split("/")
        engine.load(name, int(arity), arguments)
    engine.ground(files=["queries/closure.lp"])
    return engine
