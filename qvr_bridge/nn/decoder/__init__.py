"""From a code to a distribution over terms.

>>> from qvr_bridge.nn import ar_decoder, list_to_term
>>> decoder = ar_decoder(dim=4, vocab=["a"], depth=1)
>>> every_term = [list_to_term(""), list_to_term("a")]
>>> round(decoder.log_prob(every_term, decoder.like.new_ones(4)).exp().sum().item(), 4)
1.0

decoder.py has the public calls, and base.py the weights. The heads are in heads.py, variables.py
and written_heads.py; memory.py adds attention and copying. Each call makes a request (request.py),
which scoring.py answers for given terms. To make terms, sampling.py and beam.py grow them through
growth.py, and constrained.py keeps those that pass the user's rules. shortcuts.py is for speed.
"""
