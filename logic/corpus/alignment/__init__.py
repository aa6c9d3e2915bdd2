"""Which token of a sentence spells each word of its tree, and which tokens each subtree spans.

>>> from logic.corpus import read_corpus
>>> from logic.corpus.demo import demo_paths
>>> train, test = map(read_corpus, demo_paths())
>>> aligner = Aligner(train.examples, train.inventory.notation)
>>> alignment = aligner.align(test.examples[0])
>>> alignment.tokens, [place.token for place in alignment.places]
(('The', 'heron', 'whistled', '.'), [2, 1])
>>> aligner.spans(alignment).cuts
(range(0, 4), range(0, 2))

Read `places.py`, which has the result, and then `aligner.py`. It takes two steps:

1. Each word gets its tokens. Some notations state them (`stated.py`). For the others
   (`learned.py`), `mentions.py` learns which tokens stand for which words, and `repeats.py` shares
   them out where a word occurs twice.
2. Each remaining token, such as "the", goes to a node (`function_words.py`), by the scores of
   `causes.py`. Then `spans.py` finds the subtrees that can be cut out.

`word_order.py` says when the tokens of a word that occurs twice are only a guess.
"""

from logic.corpus.alignment.aligner import Aligner
from logic.corpus.alignment.places import Alignment, Place
from logic.corpus.alignment.spans import Spans

__all__ = ["Aligner", "Alignment", "Place", "Spans"]
