"""The fewest rows that make the test set admissible.

A test example is *admissible* if training has all its parts, such as each word in its role. The
rows to add are chosen from a pool, greedily and then by the solver.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).repair("arg", budget=1).optimal
True

Read repair.py for the order of the search, and plan.py for how rows are chosen. greedy.py makes the
first proposal, and wording.py says what each row supplies.
"""
