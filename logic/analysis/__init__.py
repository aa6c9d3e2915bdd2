"""Questions with one answer. Each takes `Corpora`, reads what the rules derive, and returns data.

>>> from logic import Study, demo_paths
>>> from logic.analysis.coverage.coverage import coverage
>>> from logic.study import corpora_of
>>> coverage(corpora_of(Study(*demo_paths())), "last")["last"].coverage
0.5

Each file or folder has the name of its command. Read coverage/ and explain/ first.
"""
