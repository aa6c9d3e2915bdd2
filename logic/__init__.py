"""kanlog: which test examples does a training set license, and why do the others fail?

A test example is licensed, or *admissible*, if training has all its parts. That depends on which
places in a tree and which words count as the same, and such a choice is called a *collapse*. Below,
the demo's test line 7 is judged under the collapse "last". It fails the check G3, since training
never has one of its words in such a place.

>>> from logic import Study, demo_paths
>>> Study(*demo_paths()).explain(7, "last").verdict
'G3'

Read rules/definition.lp, study.py, and then corpus/, theory/ and analysis/. The public names are
listed in __init__.pyi, and imported on first use so that the command line starts at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
