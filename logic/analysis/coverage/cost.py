"""A collapse's cost: how much it lets in, beside the test examples that it admits.

A *collapse* merges addresses (paths of labels) into *classes*, and words into *kinds*. Once
training has one word of a kind at one address of a class, every word of that kind is admitted at
every address of that class. A coarse collapse thus admits more test examples, and more nonsense
too. The cost measures that over the training addresses and words alone.

Suppose that `agent` and `theme` are one class, three nouns are one kind, and training has four of
these six (address, word) pairs. The six form a *block*. All are admitted, and so are *upper* pairs.
They would be *lower* pairs too if training had the whole block. A tree with just an agent and a
theme can be filled in 3 * 3 ways, and such products are summed over training's shapes of tree.

The rules derive the sizes, and Python multiplies them, since clingo's integers would overflow.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logic.analysis.coverage.profiles import Profile, class_profiles
from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.theory.judgement import Judgement
from logic.theory.quotient import Quotient
from logic.theory.theory import Theory


@dataclass(frozen=True)
class Cost:
    """How much a collapse lets in, over the training addresses and words."""

    classes: int
    #: The distinct shapes of training, once their addresses are merged into classes.
    signatures: int
    #: The (address, word) pairs that are admitted.
    upper_pairs: int
    #: Those in blocks that training has in full, so that admitting them is no guess.
    lower_pairs: int
    #: log10 of the ways to fill training's shapes with admitted words; None if there is none.
    log10_admitted: float | None


class _Sizes(NamedTuple):
    """What the rules derive. The first three are as in `Cost`."""

    classes: int
    signatures: int
    lower_pairs: int
    #: For each address by its number, how many training words are admitted there.
    choices: Sequence[int]


def cost(judgement: Judgement) -> Cost:
    """The cost of the collapse under which a test set was judged."""
    theory, encoding = judgement.theory, judgement.theory.encoding
    with_fast_rules = theory.extended("fast/cost.lp")
    if with_fast_rules.is_unedited:
        sizes = _by_fast_rules(with_fast_rules, judgement.quotient)
    else:  # the fast rules stand in only for the shipped ones
        sizes = _by_plain_rules(theory)

    choices = sizes.choices
    # A template is a shape of tree: its addresses, as numbers.
    templates = (encoding.template_addresses[number] for number in encoding.template_counts)
    admitted = sum(math.prod([choices[address] for address in template]) for template in templates)
    return Cost(
        classes=sizes.classes,
        signatures=sizes.signatures,
        upper_pairs=sum(choices[address] for address in encoding.train_addresses),
        lower_pairs=sizes.lower_pairs,
        log10_admitted=math.log10(admitted) if admitted else None,
    )


def _by_plain_rules(theory: Theory) -> _Sizes:
    """From rules/cost.lp, which defines the sizes and reads the corpora's own facts."""

    def count(predicate: str) -> int:
        return sum(number for (number,) in theory.terms(predicate, 1))

    choices_at: dict[int, int] = dict(theory.terms("choices", 2))
    choices = [choices_at.get(address, 0) for address in range(len(theory.encoding.paths))]
    return _Sizes(count("classes"), count("signatures"), count("lower_pairs"), choices)


def _by_fast_rules(theory: Theory, quotient: Quotient) -> _Sizes:
    """From rules/fast/cost.lp, which is given counts in place of the corpora.

    `quotient` has the corpora as the collapse sees them, with classes and kinds as numbers. A
    class's *profile* says how many words were seen how often there. Classes with one profile admit
    equally many words, so the rules are given each distinct profile once.
    """
    kind_sizes = Counter(quotient.maps.kinds[word] for word in theory.encoding.train_words)
    profile_of_class = class_profiles(quotient, kind_sizes)
    profiles = list(dict.fromkeys(profile_of_class.values()))
    facts: Facts = {
        Predicate("profile", 3): lambda: _profile_facts(profiles),
        Predicate("blocks", 4): lambda: _block_facts(quotient, kind_sizes),
    }

    def derived(name: str, arity: int) -> list[str]:
        """The arguments of each atom of a predicate, as text such as "3,40"."""
        return theory.database.derive(theory.program, facts, Predicate(name, arity))

    words_admitted: dict[Profile, int] = {}
    for arguments in derived("profile_size", 2):
        number, size = arguments.split(",")
        words_admitted[profiles[int(number)]] = int(size)
    choices_in = {class_: words_admitted[profile] for class_, profile in profile_of_class.items()}
    (lower_pairs,) = derived("full_pairs", 1)
    return _Sizes(
        classes=len(quotient.classes.trained),
        signatures=len(quotient.signatures.trained),
        lower_pairs=int(lower_pairs),
        choices=[choices_in.get(class_, 0) for class_ in quotient.maps.classes],
    )


def _profile_facts(profiles: Sequence[Profile]) -> list[str]:
    return [
        f"{number},{backed.backing},{backed.words}"
        for number, profile in enumerate(profiles)
        for backed in profile
    ]


def _block_facts(quotient: Quotient, kind_sizes: Mapping[int, int]) -> list[str]:
    """How many blocks have each number of addresses, of words, and of pairs that training has."""
    class_sizes = quotient.classes.trained
    blocks = Counter(
        [
            (class_sizes[class_], kind_sizes[kind], pairs_seen)
            for (class_, kind), pairs_seen in quotient.pairs.distinct.items()
        ]
    )
    return [
        f"{addresses},{words},{pairs_seen},{count}"
        for (addresses, words, pairs_seen), count in blocks.items()
    ]
