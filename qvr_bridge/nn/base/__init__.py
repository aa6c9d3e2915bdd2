"""Terms as arrays, vectors by number, and the small layers that everything else is made of.

>>> from qvr_bridge.nn import list_to_term, seq_signature
>>> from qvr_bridge.nn.base.batch import batch_of
>>> batch_of(seq_signature(), [list_to_term("a"), list_to_term("")], "Seq").parent.tolist()
[-1, 0, 0, -1]

Read arrays.py, batch.py, tape.py and store.py, then layers.py and embedding.py. modules.py,
transforms.py and distributed.py fit our modules to torch's tools, and kernels.py is for speed.
"""
