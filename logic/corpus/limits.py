"""Limits on one example, far above real use, which keep a bad file from exhausting memory."""

from logic.errors import LimitError

MAX_DEPTH = 200  # levels of a tree
MAX_POSITIONS = 10_000  # nodes of a tree
MAX_LABEL = 100  # characters in the name of an edge
MAX_LINE = 1_000_000  # characters in a line, or in a record that spans lines
MAX_JSON_DOCUMENT = 200_000_000  # characters, since it is read whole
MAX_SQL = 50_000  # characters

# On a grammar: compiling it, finding one token, and parsing one form.
MAX_COMPILE_SECONDS = 5
MAX_TOKEN_SECONDS = 1
MAX_PARSER_STEPS = 1_000_000

#: On telling whether two forms are the same.
MAX_COMPARISON_STEPS = 5_000_000

#: How many forms a slow parser keeps the trees of.
FORMS_REMEMBERED = 30_000


def too_deep() -> LimitError:
    return LimitError(f"nested more than {MAX_DEPTH} levels deep, which is the limit")


def too_many_positions() -> LimitError:
    return LimitError(f"more than {MAX_POSITIONS:,} positions in one example, which is the limit")


def too_long(what: str, *, file: str, line: int) -> LimitError:
    return LimitError(
        f"this {what} is longer than {MAX_LINE:,} characters, which is the limit",
        file=file,
        line=line,
    )
