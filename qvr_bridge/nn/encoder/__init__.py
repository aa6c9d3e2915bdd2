"""From terms and graphs to codes.

>>> from qvr_bridge.nn import bow_encoder, list_to_term
>>> bag = bow_encoder(dim=4)
>>> bag(list_to_term("ab")).allclose(bag(list_to_term("ba")))
True

Read encoder.py; then fold.py, step_kinds.py, plan.py, workspace.py and term_rules.py for terms.
chains.py and sharing.py amend a plan. For graphs, read graph_batch.py, graph.py, graph_rules.py and
written_graph_rules.py. graph_tuples.py and graph_arrays.py turn callers' graphs into batches.
"""
