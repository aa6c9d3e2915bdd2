"""Queries, `why` and `whynot` over any rules. Both REPLs stand on this.

>>> from logic.solver.database import Database, Worker
>>> from logic.solver.interactive.session import Session
>>> session = Session(Database({}, Worker()), [])
>>> _ = session.add("bird(tweety). flies(X) :- bird(X).")
>>> print(session.why("flies(tweety)"))
flies(tweety)  typed:2
└─ bird(tweety)  typed:1

Start with `session`. It takes each query apart with `clause`, and looks up typed addresses with
`path_literals`. For `why` and `whynot`, `prover` finds the steps, and `proof_tree` lays them out.
"""
