"""A test set that fails under one collapse and passes under another.

A *collapse* says which words and positions count as the same, and so which examples training
licenses. Such a test set asks for exactly the generalization that lies between the two.

>>> from logic import Study, demo_paths
>>> len(Study(demo_paths()[0]).split(10).test)
10

Read task.py for what a split must meet, withholding.py for the index that all stages share, and
splitter.py for the order of the search. Its three stages are greedy.py, problem.py and annealing.py
(with sets.py and energy.py), and referee.py has the rules judge the outcome.
"""
