"""kanlog-qvr sample: draw trees, or *terms*, at random from a decoder.

A decoder gives a distribution over terms for each vector, or *code*. `options` are
the limits and rules that `models.search_options` adds.
"""

from __future__ import annotations

from typing import Any

import click

from qvr_bridge.cli import models


@click.command()
@models.model_argument
@click.argument("codes", required=False)
@click.option(
    "-n",
    "--count",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Terms for each code.  [default: 1, or 10 without CODES]",
)
@click.option("--seed", type=models.SEED, default=0, metavar="N", show_default=True)
@click.option(
    "--temperature",
    type=float,
    default=1.0,
    show_default=True,
    metavar="X",
    help="Divide the logits of every choice by this.",
)
@models.terms_output_option
@models.decoder_option
@models.search_options
@models.device_option
def command(
    model_path: str,
    codes: str | None,
    count: int | None,
    seed: int,
    output: str | None,
    decoder: str | None,
    temperature: float,
    device: str,
    **options: Any,
) -> None:
    """Draw terms for each of the CODES, or else for the zero vector, and print one a line.

    DIR is a checkpoint from `train`. A .qvr file gives its untrained model. With --rules, the
    terms are drawn from those that pass, in proportion to their probabilities.
    """
    search = models.search_settings(options) | {"temperature": temperature}
    # Also checks that torch is installed, so import after it.
    stored = models.StoredModel.open(model_path, device)
    from qvr_bridge.nn.training.codes import read_codes, sampled

    decode = stored.decoder(decoder)
    matrix = None if codes is None else read_codes(codes, decode.width)
    terms = sampled(decode, matrix, count or (1 if codes else 10), seed, **search)
    # The list is of inputs, which the output must not replace.
    models.write_terms(terms, output, [*stored.files, *filter(None, [codes])], options)
