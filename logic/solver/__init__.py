"""The only code that imports clingo. It knows nothing of corpora.

A `Database` holds base facts, and grounds a predicate in its `Worker` when it is first read:

>>> from logic.solver import database, parse, program, statement, worker
>>> edges = {statement.Predicate("edge", 2): lambda: ["1,2", "2,3"]}
>>> rules = parse.parse("hop(X, Z) :- edge(X, Y), edge(Y, Z).", "hop.lp").statements
>>> hop = statement.Predicate("hop", 2)
>>> database.Database(edges, worker.Worker()).rows(program.Program(rules), hop)
[(1, 3)]

Read the modules in this order:

- `terms`, `statement` and `program`: clingo's values and rules as plain data.
- `library` and `parse`: finding rule files, and turning them into statements. On the way, a text
  goes through `source_text`, `syntax_tree` and `marking`.
- `engine`: one clingo Control. `worker` and `boot`: the child process that holds one.
- `database` and `grounding`: which rules to ground in it, and when.

`sharing`, `optimize`, `enumeration`, `written_atoms` and the package `interactive` stand on these.
"""
