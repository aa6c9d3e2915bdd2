"""SQL queries, read as SQLite unless another of sqlglot's dialects is named.

>>> shape, words, *_ = parse("SELECT T1.name FROM singer AS T1 WHERE 30 < age")
>>> list(zip(shape.addresses, words))[1:4]
[('1', 'singer.name'), ('from', 'singer'), ('where', 'gt')]

A query becomes a tree. Above, each word is shown with its address: the labels on the way to it.
The gold is the query that a test set expects, and against which a model's output is graded.

    syntax       has the library sqlglot parse a query, once `sqlite` has checked it
    vocabulary   decides whether a word in double quotes is a column or a string
    tree         builds the tree, and asks these four:
      names      which table or result does a name stand for?
      results    which item of the SELECT list does `ORDER BY 2` mean?
      joins      what does FROM list, and does its order count?
      operators  what is an operator's word, and which of its sides comes first?
"""

from __future__ import annotations

from functools import lru_cache

from logic.corpus.example import Example, Parsed
from logic.corpus.limits import FORMS_REMEMBERED
from logic.errors import CorpusError

try:
    import sqlglot  # noqa: F401
except ImportError:
    raise CorpusError("reading SQL needs sqlglot", hint='pip install "kanlog[sql]"') from None

from logic.corpus.notations.sql.sqlite import sqlite_parses
from logic.corpus.notations.sql.syntax import SQLITE, check_dialect, parse_query
from logic.corpus.notations.sql.tree import tree_of
from logic.corpus.notations.sql.vocabulary import Vocabulary, settle_double_quotes

__all__ = ["SQLITE", "check_dialect", "parse", "parse_output"]


@lru_cache(maxsize=FORMS_REMEMBERED)
def parse(form: str, dialect: str = SQLITE) -> Parsed:
    """A corpus's query. It may depart from SQLite in the few ways that published corpora do."""
    return _parse(form, dialect, Vocabulary(), is_lenient=True)


def parse_output(output: str, gold: Example, dialect: str = SQLITE) -> Parsed:
    """A model's query. The gold stands in for a schema: it shows which names are columns.

    The output may depart from SQLite only if the gold does.
    """
    is_gold_sql = gold.form.lower().startswith(("select", "with", "("))  # it may be a JSON tree
    is_lenient = is_gold_sql and not sqlite_parses(gold.form)
    return _parse(output, dialect, Vocabulary.of(gold), is_lenient=is_lenient)


def _parse(form: str, dialect: str, known: Vocabulary, *, is_lenient: bool) -> Parsed:
    query = parse_query(form, dialect, is_lenient=is_lenient)
    if dialect == SQLITE:
        settle_double_quotes(query, known)
    return tree_of(query, known.columns).flattened()
