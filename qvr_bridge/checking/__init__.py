"""The Python side of rules/typing: terms become facts, and faults become messages.

A *term* is a tree that a signature's types should allow. A node's *shape* is what it is, together
with the argument place where it stands.

>>> from qvr_bridge import parse_term, resolve
>>> nat = resolve("signature Nat { sorts { N : object } constructors { Z : -> N, S : N -> N } }")
>>> checker = nat.signatures["Nat"].checker
>>> checker.check([parse_term("S(S(S(Z)))")])[0].size, len(checker.table.shapes)
(4, 3)

Four nodes have three shapes, and clingo judges only those. Read flat.py, shapes.py, flatten.py and
checker.py; then node_facts.py and per_term.py, which give users' rules every node.
"""
