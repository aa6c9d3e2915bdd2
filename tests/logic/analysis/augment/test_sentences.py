import pytest

from logic.analysis.augment.sentences import Capitals
from logic.corpus import Tree
from logic.corpus.alignment import Alignment, Place


@pytest.mark.parametrize("first", ["The", "It's", "Well-known", "Well-Known"])
def test_a_capital_that_only_starts_the_sentence_is_dropped_inside_another(first):
    def row(*tokens):
        place = Place(parent=-1, token=tokens.index("rain"), length=1, original=0, is_gap=False)
        return Alignment(Tree("rain").example(), tokens, (place,))

    capitals = Capitals([row("Oh", first.lower(), "rain")])
    assert capitals.inner_tokens(row(first, "rain")) == (first.lower(), "rain")
