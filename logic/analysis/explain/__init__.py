"""Why one test example gets its verdict.

>>> from logic import Study, demo_paths
>>> [reason.subject for reason in Study(*demo_paths()).explain(7, "last").reasons]
['pelican at agent']

The rules decide what fails. This package reads that back, and finds the training examples to quote.
Read result.py, which has the data and its wording, then explain.py and explainer.py. The explainer
has a helper for each sort of failure: positions.py, structure.py and compounds.py. They draw on
training.py for rows to quote, nearest.py for similar templates, and names.py.
"""
