"""The merges of classes that admit the most test examples.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).discover(1).collapse
'last'

Read discover.py and result.py first. reduction.py and lacks.py turn a study into the small problem
that problem.py describes, and frontier.py searches it for each number of merges. For that search,
greedy.py proposes merges, reach.py and pruning.py leave out what cannot win, and facts.py writes
the rest for rules/search/discover.lp. leaderboard.py has the ordinary rules judge each result, as
the file that collapse_file.py writes.
"""
