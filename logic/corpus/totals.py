"""The inventory of a corpus while its files are being read, one after another.

An *inventory* counts what is distinct in a corpus's trees, and has a `FileInfo` for each file. Each
row of a file is an example, a skipped row, or a *primitive*: one bare word, which only gives that
word's category. A reader goes through these steps:

    totals = Totals(options)
    for file in files:
        records = totals.open(file)
        ...                             # count the records into totals.inventory
        totals.end_file(file_info(file, records, last_row))
    inventory = totals.finish()
"""

from __future__ import annotations

from logic.corpus.inventory import NEUTRAL, FileInfo, Inventory
from logic.corpus.layouts.columns import flat_trees
from logic.corpus.layouts.options import ReadOptions
from logic.corpus.layouts.records import Records, read_records
from logic.corpus.layouts.text import TextFile
from logic.errors import CorpusError


class Totals:
    """One inventory, into which the files of a source are counted in their order."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.inventory = Inventory()
        # The files opened so far, without their counts. A reader may open one before the last ends.
        self._opened = Inventory()
        # How much of the inventory belongs to the files that have ended.
        self._listed_rows = self._listed_examples = self._listed_primitives = 0

    def open(self, file: TextFile) -> Records:
        """A file's records. Its notation must be comparable with that of the files before it."""
        records = read_records(file, self.options)
        as_yet_empty = Inventory(notation=records.notation, files=[file_info(file, records)])
        self._opened.merge(as_yet_empty)  # raises if the notations are not comparable
        self.inventory.notation = self._opened.notation
        return records

    def end_file(self, info: FileInfo) -> None:
        """List a file, with all that has been counted and belongs to no earlier file."""
        total = self.inventory
        counted = info._replace(
            rows=row_count(total) - self._listed_rows,
            examples=total.examples - self._listed_examples,
            primitives=total.primitives - self._listed_primitives,
        )
        total.files.append(counted)
        self._listed_rows += counted.rows
        self._listed_examples += counted.examples
        self._listed_primitives += counted.primitives

    def finish(self) -> Inventory:
        """The inventory of all the files."""
        total = not_empty(self.inventory)
        # If every tree is a single word, the file was most likely misread. Only a JSON tree, whose
        # notation is `NEUTRAL`, says outright that it has no children.
        are_all_single_words = all(len(addresses) == 1 for addresses in total.templates)
        if are_all_single_words and total.notation != NEUTRAL:
            raise flat_trees(total.files[0].path, total.notation)
        return total


def file_info(file: TextFile, records: Records, last_row: int = 0) -> FileInfo:
    """What is known of a file apart from its counts of rows.

    Where rows share lines, as in a JSON array, they are known by their numbers and not their lines.
    The number of the last, `last_row`, may then be beyond the last line.
    """
    return FileInfo(
        file.name,
        file.sha256,
        records.notation,
        lines=max(file.lines, last_row),
        rows=0,
        examples=0,
        primitives=0,
        header=records.header,
    )


def row_count(inventory: Inventory) -> int:
    return inventory.examples + inventory.primitives + len(inventory.skipped)


def not_empty(inventory: Inventory) -> Inventory:
    """The inventory, or an error that says why it has no example."""
    if inventory.examples:
        return inventory
    if inventory.skipped:
        file, line, cause = inventory.skipped[0]
        raise CorpusError(f"{cause}, and no other row is an example", file=file, line=line)
    raise CorpusError(
        "there are no examples" + (", only primitives" if inventory.primitives else ""),
        file=inventory.files[0].path if inventory.files else None,
    )
