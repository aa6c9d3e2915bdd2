"""From the text of a query to the tree that the library sqlglot makes of it.

sqlglot forgives much, such as `SELECT a, FROM t`. So in SQLite's dialect, SQLite itself judges the
syntax first.

Spider and GeoQuery, two published corpora, have three things that SQLite refuses: `! =` with a
space, `> ALL (SELECT …)`, and brackets around a query or a side of UNION. A lenient reading allows
these three, and nothing else.
"""

from __future__ import annotations

import re

from sqlglot import Dialect, Dialects, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from logic.corpus.limits import MAX_SQL
from logic.corpus.notations._messages import quote
from logic.corpus.notations.sql.sqlite import (
    QUOTED,
    TOKEN,
    nested_too_deeply,
    sqlite_fault,
    sqlite_parses,
)
from logic.errors import CorpusError, LimitError, did_you_mean

SQLITE = "sqlite"
#: The key, in the `meta` of an identifier, that says whether it stood in double quotes.
DOUBLE_QUOTED = "double_quoted"

#: The space in `! =`. Quoted text is matched too, so that nothing inside it is changed.
_SPACE_IN_OPERATOR = re.compile(rf"(?P<quoted>{QUOTED})|(?<=[!<>])\s+(?==)")
#: The ALL of `> ALL (SELECT …)`.
_QUANTIFIER = re.compile(r"(?i)(?<=[<>=])\s*(?:all|any|some)(?=\s*\(\s*select\b)")
#: What stands before a query in brackets: the start of the text, or UNION and the like.
_BEFORE_BRACKETS = re.compile(r"(?i)(?:^|\b(?:union(?:\s+all)?|intersect|except))\s*(?=\()")
#: As in `SELECT COUNT Skipper FROM table`, which sqlglot takes for a column and its alias.
_WIKISQL_AGGREGATE = re.compile(r"(SELECT (?:COUNT|MAX|MIN|SUM|AVG)) (?!\(|AS ).+ FROM table\b")


def check_dialect(name: str) -> None:
    known = sorted(dialect.value for dialect in Dialects if dialect.value)
    if name not in known:
        hint = did_you_mean(name, known) or f"the dialects are {', '.join(known)}"
        raise CorpusError(f"there is no SQL dialect {name}", hint=hint)


def parse_query(form: str, dialect: str, *, is_lenient: bool) -> exp.Query:
    """sqlglot's tree, in which each identifier says whether it was `DOUBLE_QUOTED`."""
    if len(form) > MAX_SQL:
        raise LimitError(f"the query is longer than {MAX_SQL:,} characters, which is the limit")
    _check_opening(form)
    if dialect == SQLITE and not sqlite_parses(form):
        if not is_lenient:
            raise sqlite_fault(form)
        form = _SPACE_IN_OPERATOR.sub(lambda match: match["quoted"] or "", form)
        if not sqlite_parses(_stand_in(form)):
            raise sqlite_fault(form)
    query = _sqlglot_tree(form, dialect)
    if not isinstance(query, exp.Query) or not query.selects:
        raise CorpusError(f"expected a query that selects something, found {quote(form)}")
    if '"' in form:
        for name in query.find_all(exp.Identifier):
            first_character = form[name.meta.get("start", 0)]
            name.meta[DOUBLE_QUOTED] = name.quoted and first_character == '"'
    return query


def _check_opening(form: str) -> None:
    tokens = (token for token in TOKEN.findall(form) if not token.startswith(("--", "/*")))
    if not next(tokens, "").lower().startswith(("select", "with", "(")):
        raise CorpusError(f'expected "SELECT" or "WITH", found {quote(form)}')
    if aggregate := _WIKISQL_AGGREGATE.match(form):
        raise CorpusError(
            f'expected "(" after {quote(aggregate[1])}',
            hint="this is WikiSQL's readable text, which is no SQL; give the queries themselves",
        )


def _stand_in(form: str) -> str:
    """A copy for SQLite to judge, without two things that only sqlglot can read.

    >>> _stand_in("(SELECT a FROM t WHERE a > ALL (SELECT 1))")
    ' SELECT * FROM (SELECT a FROM t WHERE a > (SELECT 1))'
    """
    return _BEFORE_BRACKETS.sub(r"\g<0> SELECT * FROM ", _QUANTIFIER.sub("", form))


def _sqlglot_tree(form: str, dialect: str) -> exp.Expr | None:
    reader = Dialect.get_or_raise(dialect)
    try:
        tokens = reader.tokenize(form)
        while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
            tokens.pop()
        if any(token.token_type == TokenType.SEMICOLON for token in tokens):
            raise CorpusError("more text follows the end of the query")
        return reader.parser().parse(tokens, form)[0]
    except ParseError as error:
        if isinstance(error.__context__, RecursionError):
            raise nested_too_deeply() from None
        fault = error.errors[0] if error.errors else {}
        near = fault.get("start_context", "") + fault.get("highlight", "") or form
        cause = f"expected a query in {dialect} that sqlglot can read"
        raise CorpusError(f"{cause}, but it stops at the end of {quote(near, tail=True)}") from None
    except SqlglotError:
        raise CorpusError("a quotation mark or a comment is not closed") from None
    except RecursionError:
        raise nested_too_deeply() from None
