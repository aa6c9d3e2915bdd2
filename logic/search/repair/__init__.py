"""The fewest rows that make the test set admissible.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).repair("arg", budget=1).optimal
True

Read repair.py for the order of the search, and plan.py for how rows are chosen.
"""
