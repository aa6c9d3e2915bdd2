"""The compounds that a theory's rules derive, read back by site and counted over training.

A *compound* is a combination of words that training must have too, and a *site* is a place in an
example that has one. Read compounds.py, and then source.py. The two ways to have the rules derive
compounds are in every_site.py and stand_ins.py.
"""

from logic.theory.compounds.compounds import Compounds, Instance, file_and_term

__all__ = ["Compounds", "Instance", "file_and_term"]
