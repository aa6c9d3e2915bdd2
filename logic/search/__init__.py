"""Questions where clingo chooses, with the rules in rules/search/.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).repair("arg").coverage
1.0

Each search states its problem, makes a greedy proposal, and lets the solver improve and prove it.
Read runner.py, parts.py and gates.py, then repair/, the shortest search.
"""
