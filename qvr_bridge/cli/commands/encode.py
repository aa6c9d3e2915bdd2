"""kanlog-qvr encode: turn trees, or *terms*, into vectors, their *codes*.

All the terms are first checked against the encoder's signature, which gives their types. Then they
are encoded and written a batch at a time.
"""

from __future__ import annotations

import sys

import click

from logic.console.output import note
from qvr_bridge.checking.faults import counted
from qvr_bridge.cli import models


@click.command()
@models.model_argument
@click.argument("terms")
@click.option(
    "-o", "--output", metavar="FILE", help="Write to a file: a NumPy matrix, if FILE.npy."
)
@models.encoder_option
@models.device_option
def command(
    model_path: str, terms: str, output: str | None, encoder: str | None, device: str
) -> None:
    """Print the code of each of the TERMS, as a JSON list of numbers a line.

    DIR is a checkpoint from `train`. A .qvr file gives its untrained model.
    """
    # Also checks that torch is installed, so import after it.
    stored = models.StoredModel.open(model_path, device)
    from qvr_bridge.nn.training.codes import code_lines, encoded, write_codes
    from qvr_bridge.nn.training.term_lists import unseen_words

    encode = stored.encoder(encoder)
    _, listed = models.checked_terms(terms, encode.signature)  # without their line numbers
    parts = (codes for _, codes in encoded(encode, listed))  # a matrix for each batch
    if output is None:
        sys.stdout.writelines(code_lines(parts))
    else:
        write_codes(output, parts, [*stored.files, terms])  # never over one of these inputs
    if stored.trained and (unseen := unseen_words(encode, listed)):
        note(f"random vectors stand for {counted(unseen, 'word')} not seen in training")
