"""From a code to a distribution over terms.

>>> from qvr_bridge.nn import ar_decoder, list_to_term
>>> decoder = ar_decoder(dim=4, vocab=["a"], depth=1)
>>> every_term = [list_to_term(""), list_to_term("a")]
>>> round(decoder.log_prob(every_term, decoder.like.new_ones(4)).exp().sum().item(), 4)
1.0

decoder.py has the public calls, and base.py the weights. The heads are in heads.py, variables.py
and written_heads.py. Each call makes a request (request.py), which these answer:

- scoring.py and node_vectors.py, for given terms;
- sampling.py, or beam.py with agendas.py, which make terms through growth.py;
- constrained.py, which keeps only the terms that pass the user's rules.

attention.py, memory.py and copying.py let a decoder read a sentence. shortcuts.py is for speed.
"""
