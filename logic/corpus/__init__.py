"""Files to examples, and examples to the inventory of what is distinct in them.

>>> from logic.corpus.demo import demo_paths
>>> example = read_corpus(demo_paths()[1]).examples[0]
>>> example.sentence, dict(example.positions())
('The heron whistled .', {'': 'whistle', 'agent': 'heron'})

Read `example` and `inventory` first, then `reader`. For it, `sources` opens the files, `layouts`
cuts each into forms, and `notations` unfolds each form into positions. `counting` adds those up in
`totals`, and `shards` spreads that work over `processes`. `equality` compares two examples,
`alignment` finds a tree's words in its sentence, and `corpus` and `originals` copy rows back out.
"""

from logic.corpus.corpus import Corpus
from logic.corpus.equality import Difference, first_difference, tree_key
from logic.corpus.example import Example, Shape
from logic.corpus.forms import parse_form, write_form
from logic.corpus.inventory import Inventory, check_apart, check_comparable
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.table import read_table
from logic.corpus.lexicon import read_lexicon
from logic.corpus.notations import FORMATS, WRITABLE_FORMATS
from logic.corpus.originals import NewRow
from logic.corpus.reader import read_corpus, read_inventory
from logic.corpus.sources import Source
from logic.corpus.tree import Tree

__all__ = [
    "FORMATS",
    "WRITABLE_FORMATS",
    "Corpus",
    "Difference",
    "Example",
    "Inventory",
    "NewRow",
    "ReadOptions",
    "Shape",
    "Source",
    "Tree",
    "check_apart",
    "check_comparable",
    "first_difference",
    "parse_form",
    "read_corpus",
    "read_inventory",
    "read_lexicon",
    "read_table",
    "tree_key",
    "write_form",
]
