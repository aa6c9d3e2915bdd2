"""What the commands do with a model: train it, keep it, and run it on many terms.

>>> from qvr_bridge.nn import list_to_term, seq_signature
>>> from qvr_bridge.nn.training.term_lists import open_vocabularies
>>> open_vocabularies(seq_signature(), [list_to_term("bab")])
{'A': ['a', 'b']}

Read trainer.py and run.py; then checkpoint.py with checkpoint_files.py and old_networks.py.
term_lists.py inspects the terms, and codes.py encodes and decodes them in bulk.
"""
