"""Choosing a host for each wanted (address, word) pair, so that few rows supply them all.

An *address* is a path of labels in a tree, such as `theme.nmod_in`. A pair is *wanted* if the
collapse admits it and training lacks it. A *swap* makes a new row by putting the word in place of
another in a training row, at the *host*. Hosts that take the same words form a *slot*. A host may
stand at several addresses, and so supply several pairs at once.

The pairs take turns, one row each. The *screen* checks each row as it is made, and at the end has
the rules' *gates* judge them all.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from random import Random
from statistics import median_low
from typing import NamedTuple

from logic.analysis.augment.families.family import NotationFamily, Occurrence
from logic.analysis.augment.hosts import Hosts, Slot
from logic.analysis.augment.screen import Made, Screen

#: The hosts that are tried for one row, before its pair is given up.
_MOST_TRIES = 200
#: Unless it is given, `least_uses` is the median word's, up to this.
_ENOUGH_USES = 30


class WordAt(NamedTuple):
    address: str
    word: str


class Swap(NamedTuple):
    """A new row, in which `word` stands where `replaced` stood."""

    made: Made
    replaced: str
    word: str
    #: The pairs in the row that training lacks.
    supplies: list[WordAt]


#: Gives the parts of a slot that are worth trying.
Narrowing = Callable[[Slot], Iterable[Slot]]


class Swaps:
    """The swaps made so far. The commonest addresses come first, so that a budget goes to them.

    Each pair is to have `times` rows. A word that never has dependents gets more, until it occurs
    `least_uses` times in all. Other words do not, lest a model learn that they take no other roles.
    """

    def __init__(
        self,
        family: NotationFamily,
        hosts: Hosts,
        screen: Screen,
        times: int,
        least_uses: int | None,
        seed: int,
    ) -> None:
        self.made: list[Swap] = []
        #: How many rows have each pair.
        self.supplied: Counter[WordAt] = Counter()
        #: The pairs for which a row was sought.
        self.sought: set[WordAt] = set()
        self._family, self._hosts, self._screen = family, hosts, screen
        self._times, self._least_uses, self._random = times, least_uses, Random(seed)
        inventory = family.corpus.inventory
        #: How often training has each (address, word) pair.
        self._seen = inventory.pairs
        #: The swaps that each training row has hosted, by its line.
        self._hosted: Counter[int] = Counter()
        #: How often each word occurs, in training and in the swaps so far.
        self._uses = {word: 0 for word, _ in inventory.categories}
        address_uses: Counter[str] = Counter()
        for (address, word), uses in self._seen.items():
            address_uses[address] += uses
            self._uses[word] += uses
        self.addresses = sorted(address_uses, key=lambda address: (-address_uses[address], address))

    def fill(self, budget: int, narrowed: Narrowing) -> None:
        """Add rows up to the budget, and withdraw those that the gates do not admit."""
        first_new = len(self.made)
        given_up: set[WordAt] = set()
        for turn in count(1):  # no pair gets a second row before all have a first
            if not self._take_turn(turn, budget, narrowed, given_up):
                break
        new, self.made = self.made[first_new:], self.made[:first_new]
        verdicts = self._screen.admissible([swap.made for swap in new])
        for swap, is_admissible in zip(new, verdicts, strict=True):
            if is_admissible:
                self.made.append(swap)
            else:
                self.supplied.subtract(swap.supplies)
                self._uses[swap.word] -= 1
                self._hosted[swap.made.row.line] -= 1
        self.supplied = +self.supplied  # without the counts of 0

    def _take_turn(
        self, turn: int, budget: int, narrowed: Narrowing, given_up: set[WordAt]
    ) -> bool:
        """Bring each pair that needs it up to `turn` rows. Return whether more may be needed."""
        # The turns after the first `times` are only for rare words that never have dependents.
        is_extra = turn > self._times
        if is_extra and self._least_uses is None:
            self._least_uses = min(median_low(self._uses.values()), _ENOUGH_USES)
        least_uses = self._least_uses or 0
        rare = {word for word, uses in self._uses.items() if uses < least_uses} - self._hosts.heads
        is_unfinished = False
        for address in self.addresses:
            if len(self.made) >= budget:
                return False
            wanted = self._hosts.wanted(address)
            for word, slots in self._options(
                address, wanted & rare if is_extra else wanted, narrowed
            ):
                if (pair := WordAt(address, word)) in given_up:
                    continue
                is_unfinished = True
                has_enough = is_extra and self._uses[word] >= least_uses
                if has_enough or self.supplied[pair] >= turn:
                    continue
                if len(self.made) >= budget:
                    return False
                self.sought.add(pair)
                if not self._add(word, slots, turn):
                    given_up.add(pair)
        return is_unfinished

    def _options(
        self, address: str, wanted: set[str], narrowed: Narrowing
    ) -> list[tuple[str, list[Slot]]]:
        """Some words in random order, each with the slots at an address that take it."""
        if not wanted:
            return []
        slots = defaultdict(list)
        for whole in self._hosts.slots(address):
            for slot in narrowed(whole):
                for word in wanted.intersection(slot.spellings):
                    slots[word].append(slot)
        words = sorted(wanted)
        self._random.shuffle(words)
        return [(word, slots[word]) for word in words]

    def _add(self, word: str, slots: Sequence[Slot], turn: int) -> bool:
        """Make one row with the word in one of the slots. Return whether that succeeded."""
        for slot, host in islice(self._candidates(word, slots, turn), _MOST_TRIES):
            row = self._family.swapped(host, word, slot.spellings[word])
            if made := self._screen.swap(row, host, word):
                supplies = self._new_pairs(slot, word)
                for pair in supplies:
                    self.supplied[pair] += 1
                self._uses[word] += 1
                self._hosted[made.row.line] += 1
                self.made.append(Swap(made, host.word, word, supplies))
                return True
        return False

    def _new_pairs(self, slot: Slot, word: str) -> list[WordAt]:
        return [WordAt(at, word) for at in slot.addresses if (at, word) not in self._seen]

    def _candidates(
        self, word: str, slots: Sequence[Slot], turn: int
    ) -> Iterator[tuple[Slot, Occurrence]]:
        """First the hosts that supply the most pairs at once, each with equal chance."""

        def rank(slot: Slot) -> tuple[int, float]:
            gain = sum([self.supplied[pair] < turn for pair in self._new_pairs(slot, word)])
            # The least of such draws falls to each slot in proportion to its hosts.
            return -gain, self._random.expovariate(len(slot.hosts))

        for slot in sorted(slots, key=rank) if len(slots) > 1 else slots:
            start = int(self._random.random() * len(slot.hosts))
            # Every host once, backwards from a random one. Negative indices wrap around.
            for index in range(start, start - len(slot.hosts), -1):
                host = slot.hosts[index]
                example = host.alignment.example
                has_room = self._hosted[example.line] < self._family.most_swaps_in_a_row
                if has_room and word not in example.words:  # or two things would become one
                    yield slot, host
