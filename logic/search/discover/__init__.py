"""The merges of classes that admit the most test examples.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).discover(1).collapse
'last'

Read discover.py and result.py first. reduction.py turns a study into the small problem that
problem.py describes, and frontier.py searches it for each number of merges. For that search,
greedy.py proposes merges, pruning.py leaves out what cannot win, facts.py writes the rest for
rules/search/discover.lp, and collapse_file.py writes each result as a collapse.
"""
