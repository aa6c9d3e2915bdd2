import random
from collections import Counter

import pytest

from logic.analysis.explain.nearest import ObservedPieces


def apart(one, other):
    return ((one - other) + (other - one)).total()


@pytest.mark.parametrize("multiset", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_what_measuring_every_rival_finds(seed, multiset):
    rng = random.Random(seed)
    classes = [rng.randrange(rng.choice([3, 12])) for _ in range(12)]

    def addresses():
        return tuple(sorted(rng.choices(range(12), k=rng.randrange(8))))

    def traits(piece):
        found = [classes[address] for address in piece]
        return Counter(found if multiset else set(found))

    counts = {addresses(): rng.randint(1, 4) for _ in range(rng.choice([4, 80]))}
    observed = ObservedPieces(counts, classes, multiset=multiset)
    for piece in [*(addresses() for _ in range(60)), *counts]:
        ranks = [
            (
                apart(traits(piece), traits(other)),
                len({*piece} ^ {*other}),
                other != piece,
                -n,
                other,
            )
            for other, n in counts.items()
        ]
        assert observed.nearest(piece) == min(ranks)[-1]


def test_a_bounded_search_finds_one_that_lacks_a_single_class():
    counts = {(0, n): 9 for n in range(3, 50)} | {(0, 1): 1}
    assert ObservedPieces(counts, range(50), multiset=False).nearest((0, 1, 2), most=1) == (0, 1)
