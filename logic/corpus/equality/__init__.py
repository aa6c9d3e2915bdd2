"""When two forms say the same thing.

>>> from logic.corpus import parse_form
>>> gold = parse_form("(w / wash-01 :ARG0 (o / otter) :ARG1 o)")
>>> turned = parse_form("(x / wash-01 :ARG0 (y / otter :ARG1-of x))")
>>> first_difference(gold, turned, "penman") is None
True
>>> two_otters = parse_form("(w / wash-01 :ARG0 (o / otter) :ARG1 (p / otter))")
>>> first_difference(gold, two_otters, "penman")
'structure'

Read `difference.py`, which says what each notation's forms are compared as, then `graph.py`, which
makes a graph of an example, and `canonical.py`, which numbers a graph's nodes whatever their
order. `key.py` compares unfolded trees, to find duplicates. `marks.py` says where a wrong output
differs, once `matching.py` has paired its nodes with the gold's.
"""

from logic.corpus.equality.difference import Difference, first_difference
from logic.corpus.equality.key import tree_key

__all__ = ["Difference", "first_difference", "tree_key"]
