"""When two forms say the same thing.

>>> from logic.corpus import parse_form
>>> gold = parse_form("(w / wash-01 :ARG0 (o / otter) :ARG1 o)")
>>> turned = parse_form("(x / wash-01 :ARG0 (y / otter :ARG1-of x))")
>>> first_difference(gold, turned, "penman") is None
True
>>> two_otters = parse_form("(w / wash-01 :ARG0 (o / otter) :ARG1 (p / otter))")
>>> first_difference(gold, two_otters, "penman")
'structure'

To say whether two forms are the same, read these in turn:

    difference   whether they differ in structure, in a word or in a mark
    compared     takes out of two forms what their notation ignores
    graph        makes a graph of an example, and compares two
    canonical    numbers a graph's nodes whatever their order
    key          compares unfolded trees instead, to find duplicates

To show where a wrong output differs from the gold, the expected form:

    marks        gives the `lines` of a table of differences
    renaming     chooses names for the output's variables
    outline      prepares a graph for display
    matching     pairs the output's nodes and arcs with the gold's
    arc_lines    writes a line for each arc that differs
"""

from logic.corpus.equality.difference import Difference, first_difference
from logic.corpus.equality.key import tree_key

__all__ = ["Difference", "first_difference", "tree_key"]
