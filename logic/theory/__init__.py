"""Corpora, a collapse and the rules, put together so that verdicts can be read.

A *collapse* says which places in a tree, and which words, count as the same. A *theory* is kanlog's
rules under one collapse, over the facts of a training set and a test set. It gives each test
example a *verdict*, which says whether training licenses it.

>>> from logic import Study, demo_paths
>>> theory = Study(*demo_paths()).theory("last")
>>> ("agent", "pelican") in theory.rows("unlicensed", 2)
True

Read the modules in this order:

- `reading`, `encoding`, `sites` and `facts`: from two corpora to facts.
- `collapses` and `theory`: from rule files to a program. `defaults` chooses where the user has not.
- `maps`, `signatures`, `compounds`, `quotient` and `judgement`: from that program to `verdicts`.
  `unedited` says when Python may count in place of some rules.
- `corpora`: the state that every analysis takes.

The other files give a theory to the REPL, to pyDatalog and to stock clingo.
"""
