"""What a user may say about how to read a corpus: the options `--format`, `--column` and the like.

A row has a form, which is a meaning written in some notation such as SQL. It may also have a
sentence, and a type, which is the benchmark's name for what the row tests.
"""

from dataclasses import dataclass

from logic.corpus.notations import find_notation, without_dialect
from logic.errors import CorpusError


@dataclass(frozen=True)
class ReadOptions:
    """What is left as None is recognised from the file.

    A column is a name, a number from 1, or a path into JSON such as `turns[].lispress`.
    """

    #: The notation of the forms: one of `FORMATS`, or the path of a lark grammar.
    format: str | None = None
    #: The column that holds the forms.
    column: str | None = None
    #: Pass over malformed rows, and list them in `Inventory.skipped`.
    skip_bad: bool = False
    sentence_column: str | None = None
    #: The column of the generalization types, or "none" to read no types.
    type_column: str | None = None
    #: For SQL that is not SQLite's: one of sqlglot's dialects, such as "postgres".
    dialect: str | None = None

    @property
    def has_no_types(self) -> bool:
        return self.type_column is not None and str(self.type_column).lower() == "none"

    @property
    def columns(self) -> list[str]:
        """The columns that are named, that of the forms first."""
        type_column = None if self.has_no_types else self.type_column
        names = [self.column, self.sentence_column, type_column]
        return [str(name) for name in names if name]

    def __post_init__(self) -> None:
        """Check `format` and give it its standard name, with any dialect, as in `sql:postgres`."""
        if self.dialect:
            if without_dialect(find_notation(self.format or "sql")) != "sql":
                raise CorpusError(f"only SQL has dialects, and the format is {self.format}")
            object.__setattr__(self, "format", f"sql:{self.dialect}")
        if self.format is not None:
            object.__setattr__(self, "format", find_notation(self.format))
