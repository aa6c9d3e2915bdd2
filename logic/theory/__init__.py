"""Corpora, a collapse and the rules, put together so that verdicts can be read.

>>> from logic import Study, demo_paths
>>> theory = Study(*demo_paths()).theory("last")
>>> ("agent", "pelican") in theory.rows("unlicensed", 2)
True

Read encoding.py, facts.py, collapses.py and theory.py, which link a program. Then read maps.py,
quotient.py and judgement.py, which take it to verdicts, and corpora.py, which every analysis takes.
The other files give a theory to the REPL, to pyDatalog and to stock clingo.
"""
