"""Sites: the places in an example about which a compound file can speak.

A *compound file* has rules that name combinations of words, which training must have too.

There are three kinds. An `under` site is a word with its parent, a `beside` site is two children of
one node, and a `node` site is one position, seen with the whole example around it.

Read kind.py, which says what a kind of site must provide, and then neighbours.py and nodes.py.
selection.py takes the kinds that one program reads together.
"""

from logic.theory.sites.kind import Sites, Trees
from logic.theory.sites.neighbours import BESIDE, MANY_CHILDREN, UNDER, BesideSites, UnderSites
from logic.theory.sites.nodes import NODE, NODE_FACTS, TOKEN, NodeSites
from logic.theory.sites.selection import SiteSelection

#: Each predicate that tells of sites, with the kind of site. A kind goes by its main predicate.
SITE_KINDS = {UNDER: UNDER, BESIDE: BESIDE, **dict.fromkeys(NODE_FACTS, NODE)}
SITES = tuple(SITE_KINDS)

__all__ = [
    "BESIDE",
    "MANY_CHILDREN",
    "NODE",
    "NODE_FACTS",
    "SITES",
    "SITE_KINDS",
    "TOKEN",
    "UNDER",
    "BesideSites",
    "NodeSites",
    "SiteSelection",
    "Sites",
    "Trees",
    "UnderSites",
]
