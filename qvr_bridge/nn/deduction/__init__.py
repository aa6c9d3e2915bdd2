"""Weighted deductions: clingo derives the items, and torch computes their weights.

>>> from qvr_bridge.nn import loads
>>> text = "deduction G : A -> B { semiring Counting start Y atoms { X, Y } rule r : X |- Y }"
>>> loads(text).deductions["G"]([(("atom", "X"), 3)]).goal_weight().item()
3.0

Read deduction.py; then grounder.py with item_writer.py and rules/deduction/chart.lp; then
semirings.py.
"""
