"""Two corpora as numbers, which all collapses share and over which the facts are written.

Read encoding.py. The other files are its helpers: families.py cuts trees into nodes with their
children, last_labels.py picks one address for each label, and recent.py is a small cache.
"""

from logic.theory.encoding.encoding import Encoding, Template
from logic.theory.encoding.families import Family

__all__ = ["Encoding", "Family", "Template"]
