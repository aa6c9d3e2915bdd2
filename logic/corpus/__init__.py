"""Reading corpora: one reader for each notation, all giving the same `Example`."""

from logic.corpus.corpus import Corpus
from logic.corpus.example import Example, Shape
from logic.corpus.lexicon import read_lexicon
from logic.corpus.notations import FORMATS
from logic.corpus.options import ReadOptions
from logic.corpus.reader import Source, read_corpus, read_inventory
from logic.corpus.table import Row, Table, read_table
from logic.inventory import Inventory, check_comparable

__all__ = [
    "FORMATS",
    "Corpus",
    "Example",
    "Inventory",
    "ReadOptions",
    "Row",
    "Shape",
    "Source",
    "Table",
    "check_comparable",
    "read_corpus",
    "read_inventory",
    "read_lexicon",
    "read_table",
]
