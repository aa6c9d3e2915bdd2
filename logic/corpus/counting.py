"""Parsing and counting one batch of records, in this process or in a worker.

Each record has a form: its meaning as text, such as `eat(cat, cake)`. The form is parsed into a
tree, and the tree's addresses and words are added to an `Inventory`. A primitive is a row with one
bare word, which only gives that word's category. A shard is the batches of one worker's task.
"""

from __future__ import annotations

from collections.abc import Iterable

from logic.corpus.example import PRIMITIVE, Parsed
from logic.corpus.inventory import Inventory, Skipped, sentence_hash
from logic.corpus.layouts.records import Batch
from logic.corpus.notations import parser
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused


def count_batch(batch: Batch, skip_bad: bool, inventory: Inventory) -> list[Parsed | None]:
    """Parse a batch and add it to an inventory. Returns each form's tree, in order.

    A malformed row is an error. With `skip_bad` it is listed in the inventory, and gives None.
    """
    parse = parser(batch.notation)
    faults = list(batch.faults)  # the rows that could not even be cut into columns
    results: list[Parsed | None] = []
    trees = []
    for form, sentence in zip(batch.forms, batch.sentences, strict=True):
        try:
            if not form:
                raise CorpusError("the row has no form")
            parsed = parse(form)
            shape, words, categories, _, _ = parsed
            if shape is PRIMITIVE:
                _check_primitive(form, sentence)
                inventory.count_primitive(words[0], categories[0])
            else:
                trees.append(parsed)
            results.append(parsed)
        except KanlogError as error:
            index = len(results)
            # `place` gives the error its file and line.
            faults.append(batch.place(index, error.with_traceback(None)))
            results.append(None)
            if not skip_bad:
                break
    faults.sort(key=lambda fault: fault.line or 0)
    if faults and not skip_bad:
        first = faults[0]
        first.hint = first.hint or (
            "mend the row, or pass over such rows with --skip-bad\n"
            f"if the file is not in {batch.notation} notation, name its own with --format"
        )
        raise first
    inventory.skipped += (Skipped(batch.file, fault.line or 0, fault.cause) for fault in faults)
    if trees:
        shapes, all_words, all_categories, _, attributes = zip(*trees, strict=True)
        inventory.count(shapes, all_words, all_categories, attributes)
    return results


def count_streamed(batch: Batch, skip_bad: bool, inventory: Inventory) -> None:
    """As `count_batch`, for rows that will not be kept."""
    count_batch(batch, skip_bad, inventory)
    inventory.sentence_hashes.extend(map(sentence_hash, batch.sentences))


def count_shard(shard: Iterable[Batch], skip_bad: bool) -> Inventory:
    """The inventory of some batches. This is the task that an executor runs."""
    inventory = Inventory()
    with collector_paused():
        for batch in shard:
            count_streamed(batch, skip_bad, inventory)
    return inventory


def _check_primitive(form: str, sentence: str) -> None:
    """A placeholder such as N/A beside a whole sentence must not pass for a primitive."""
    if " " not in form and len(sentence.split()) > 2:
        raise CorpusError(f"expected the form of a sentence, found only the word {form:.40}")
