"""Word attributes from a table, for lexical collapses."""

from logic.corpus.table import read_table
from logic.errors import CorpusError
from logic.files import StrPath

_LONG_HEADERS = (["key", "value"], ["attribute", "value"], ["feature", "value"])


def read_lexicon(path: StrPath) -> set[tuple[str, str, str]]:
    """The (word, key, value) triples of a lexicon.

    Either each row is such a triple, or a header names a column "word" and one for each key.
    An empty cell gives no attribute.
    """
    table = read_table(path, header_names=("word", "lemma"))
    header = [name.lower() for name in table.header]
    column = table.find(("word", "lemma")) or 0
    triples: set[tuple[str, str, str]] = set()
    if header and header[1:] not in _LONG_HEADERS:
        for _, cells in table:
            for index, (key, value) in enumerate(zip(table.header, cells, strict=True)):
                if index != column and key and value:
                    triples.add((cells[column], key, value))
    elif table.width == 3:
        triples = {(word, key, value) for _, (word, key, value) in table if value}
    if not triples:
        raise CorpusError(
            "this lexicon gives no attributes",
            file=table.name,
            hint="give rows of word, key and value, or a header such as: word, animacy, number",
        )
    return triples
