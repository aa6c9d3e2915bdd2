"""Queries, `why` and `whynot` over any rules. Both REPLs stand on this.

>>> from logic.solver.database import Database, Worker
>>> from logic.solver.interactive.session import Session
>>> session = Session(Database({}, Worker()), [])
>>> _ = session.add("bird(tweety). flies(X) :- bird(X).")
>>> print(session.why("flies(tweety)"))
flies(tweety)  typed:2
└─ bird(tweety)  typed:1

Start with `session`, whose state is a `workspace`. A query goes through `typed_text`,
`path_literals` and `clause`, and gives `answers`. An `inference` is one step of a proof: `prover`
finds them for `why` and `attempts` for `whynot`, and `narrator` strings them into a `proof_tree`.
"""
