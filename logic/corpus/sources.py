"""What a corpus may be given as: paths, rows in memory, or examples.

`open_source` looks at the first items to tell which it is. Paths and rows both become `TextFile`s,
whose text is still to be parsed. Examples are trees already, and are passed on as they are.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from logic.corpus.example import Example
from logic.corpus.layouts.frames import MemoryRows, ParquetFile, is_parquet, rows_of
from logic.corpus.layouts.pairs import ParallelFiles, is_parallel, without_partners
from logic.corpus.layouts.text import TextFile, expand
from logic.files import StrPath

#: A path, a glob, "-" for standard input, or several of these. Or examples. Or a table in memory:
#: a frame, a Hugging Face data set, or a list of dicts, tuples or strings.
Source = StrPath | Iterable[Any]

#: The first so many items of a source tell paths from rows.
_ITEMS_SEEN = 20
#: A string without spaces or brackets, or one that ends in an extension or in a folder's `/*`.
_LIKE_A_PATH = re.compile(r"[^\s({]+|[^\t\n{]*(?:\.\w{1,8}|[/\\]\*+)")
#: SQL may seem to end in an extension, as `SELECT name FROM pets ORDER BY pets.age` does.
_STARTS_A_QUERY = re.compile(r"[\s(]*(?:select|with)\s", re.IGNORECASE)


class OpenSource(NamedTuple):
    """A source that is ready to be read. It has either files or examples."""

    #: Rows in memory count as one file.
    files: list[TextFile]
    examples: Iterator[Example]


def open_source(source: Source, *, keep: bool = False) -> OpenSource:
    """With `keep`, a file that can be read only once, such as a pipe, holds on to its text."""
    is_one_path = isinstance(source, str | os.PathLike)
    items: Iterator[Any] = iter([source]) if is_one_path else rows_of(source)
    first = list(islice(items, _ITEMS_SEEN))
    items = chain(first, items)
    if not first or isinstance(first[0], Example):
        return OpenSource([], items)
    if _are_paths(source, first):
        paths = without_partners(expand(items))
        return OpenSource([open_file(path, keep=keep) for path in paths], iter(()))
    if not isinstance(first[0], str | Mapping | tuple | list):
        kind = type(first[0]).__name__
        raise TypeError(f"a corpus is made of paths, Examples, dicts or strings, not {kind}")
    return OpenSource([MemoryRows(items, keep=keep)], iter(()))


def open_file(path: str, *, keep: bool = False) -> TextFile:
    """One file, or a pair such as train.src and train.tgt, which is read as one."""
    if is_parallel(path):
        return ParallelFiles(path, keep=keep)
    if is_parquet(path):
        return ParquetFile(path, keep=keep)
    return TextFile(path, keep=keep)


def is_in_memory(source: Source) -> bool:
    """Whether a source is a frame or a list of rows, which is held already."""
    if isinstance(source, Iterator | str | os.PathLike):
        return False
    first = list(islice(rows_of(source), _ITEMS_SEEN))
    return bool(first) and not isinstance(first[0], Example) and not _are_paths(source, first)


def _are_paths(source: Source, first: list[Any]) -> bool:
    """Whether the first items of a source are paths, and not rows.

    Strings in a list may be either. They are paths if one names a file, or if all look like paths.
    """
    if any(isinstance(item, os.PathLike) for item in first):
        return True
    if not all(isinstance(item, str) for item in first):
        return False
    if isinstance(source, str | tuple):
        return True
    if any(os.path.isfile(item) for item in first):
        return True
    return all(_LIKE_A_PATH.fullmatch(item) and not _STARTS_A_QUERY.match(item) for item in first)
