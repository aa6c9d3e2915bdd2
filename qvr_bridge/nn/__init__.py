"""The torch half of the bridge: encoders, decoders, deductions, programs and losses.

>>> encoder, decoder = rnn_encoder(dim=8), ar_decoder(dim=8, vocab=["a", "b"])
>>> terms = [list_to_term("ab"), list_to_term("b")]
>>> decoder.log_prob(terms, encoder(terms)).shape
torch.Size([2])

Read model.py and building.py, which build a file's parts; then base/, encoder/, decoder/, bodies/
and training/. parsing.py makes a whole semantic parser of these parts.
"""

from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.bodies.interpreter import BodyError
from qvr_bridge.nn.decoder.constrained import NoTermWarning
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.decoder.growth import UninhabitedError
from qvr_bridge.nn.deduction.deduction import Chart, Deduction
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.graph_arrays import GraphArrays
from qvr_bridge.nn.factories import (
    ar_decoder,
    bow_encoder,
    gnn_encoder,
    graph_signature,
    list_to_term,
    register_factory,
    rnn_encoder,
    seq_signature,
    term_to_list,
    transformer_encoder,
    tree_decoder,
    tree_lstm_encoder,
    tree_signature,
)
from qvr_bridge.nn.model import Model, load, loads
from qvr_bridge.nn.parsing import SemanticParser
from qvr_bridge.nn.training.checkpoint import load_checkpoint, save_checkpoint

__all__ = [
    "BodyError",
    "Chart",
    "Context",
    "Decoder",
    "Deduction",
    "Encoder",
    "GraphArrays",
    "Model",
    "NoTermWarning",
    "SemanticParser",
    "UninhabitedError",
    "ar_decoder",
    "bow_encoder",
    "gnn_encoder",
    "graph_signature",
    "list_to_term",
    "load",
    "load_checkpoint",
    "loads",
    "register_factory",
    "rnn_encoder",
    "save_checkpoint",
    "seq_signature",
    "term_to_list",
    "transformer_encoder",
    "tree_decoder",
    "tree_lstm_encoder",
    "tree_signature",
]
