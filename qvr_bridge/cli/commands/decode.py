"""kanlog-qvr decode: turn vectors, or *codes*, back into the trees, or *terms*, that they encode.

The decoder takes the likeliest choice at each node, or searches with a beam. `options` are
the limits and rules that `models.search_options` adds.
"""

from __future__ import annotations

from typing import Any

import click

from qvr_bridge.cli import models
from qvr_bridge.resolver.entries import MAX_COUNT


@click.command()
@models.model_argument
@click.argument("codes")
@click.option(
    "--beam",
    type=click.IntRange(1, MAX_COUNT),
    metavar="N",
    help="Give the likeliest term that a beam of this width finds.",
)
@models.terms_output_option
@models.decoder_option
@models.search_options
@models.device_option
def command(
    model_path: str,
    codes: str,
    beam: int | None,
    output: str | None,
    decoder: str | None,
    device: str,
    **options: Any,
) -> None:
    """Print the greedy decoding of each of the CODES that `encode` wrote, one term a line.

    DIR is a checkpoint from `train`. A .qvr file gives its untrained model. With --rules, only
    terms that pass are printed.
    """
    search = models.search_settings(options)
    # Also checks that torch is installed, so import after it.
    stored = models.StoredModel.open(model_path, device)
    from qvr_bridge.nn.training.codes import decoded, read_codes

    decode = stored.decoder(decoder)
    terms = decoded(decode, read_codes(codes, decode.width), beam, **search)  # lazily, in batches
    # The list is of inputs, which the output must not replace.
    models.write_terms(terms, output, [*stored.files, codes], options)
