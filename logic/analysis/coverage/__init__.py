"""How many test examples each collapse admits, and at what cost.

>>> from logic import Study, demo_paths
>>> result = Study(*demo_paths()).coverage("last")["last"]
>>> result.admissible, result.G2, result.G3
(50, 10, 40)

Read coverage.py, tally.py and tables.py. cost.py, with profiles.py, says what a collapse lets in.
"""
