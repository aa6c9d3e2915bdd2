"""From the text of a query to sqlglot's tree.

sqlglot forgives much, such as `SELECT a, FROM t`, so SQLite itself judges the syntax first. Nothing
is ever executed: the database is empty, and it is denied every action once it has parsed.
"""

from __future__ import annotations

import re
import sqlite3
from bisect import bisect_left
from contextlib import closing

from sqlglot import Dialect, Dialects, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from logic.corpus.limits import MAX_SQL
from logic.corpus.notations._messages import expected, quote
from logic.errors import CorpusError, LimitError, did_you_mean

SQLITE = "sqlite"
#: The key, in the `meta` of an identifier, that says whether it stood in double quotes.
DOUBLE_QUOTED = "double_quoted"

_DIALECT_HINT = (
    "mend the row, or pass over such rows with --skip-bad\n"
    "if the queries are not SQLite's, name their dialect with --dialect, such as mysql or postgres"
)
_TOO_DEEP = "the query is nested too deeply: the limit is about 30 levels"
_CUT_SHORT = "incomplete input"  # SQLite's complaint about the start of a good query

_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"""
_TOKEN = re.compile(rf"--.*|/\*(?s:.*?)\*/|(?:{_QUOTED})+|[\w.]+|[<>=!|]+|\S")
_SPACED_OPERATOR = re.compile(rf"({_QUOTED})|(?<=[!<>])\s+(?==)")
_QUANTIFIER = re.compile(r"(?i)(?<=[<>=])\s*(?:all|any|some)(?=\s*\(\s*select\b)")
_BRACKETED_OPERAND = re.compile(r"(?i)(?:^|\b(?:union(?:\s+all)?|intersect|except))\s*(?=\()")
#: As in `SELECT COUNT Skipper FROM table`, which sqlglot takes for a column and its alias.
_WIKISQL_AGGREGATE = re.compile(r"(SELECT (?:COUNT|MAX|MIN|SUM|AVG)) (?!\(|AS ).+ FROM table\b")

#: What a message may say was expected, each with a token that SQLite is asked about.
_NAME_OR_VALUE = {"a name": "x", "a value": "1"}
_KEYWORDS = {f'"{word}"': word for word in ("SELECT", "FROM", "BY", "AS", "JOIN", "THEN", "END")}
_OTHER_TOKENS = {"an operator": "=", '","': ",", '")"': ")", "the next clause": "LIMIT"}


def check_dialect(name: str) -> None:
    known = sorted(dialect.value for dialect in Dialects if dialect.value)
    if name not in known:
        hint = did_you_mean(name, known) or f"the dialects are {', '.join(known)}"
        raise CorpusError(f"there is no SQL dialect {name}", hint=hint)


def parse_query(form: str, dialect: str, *, is_lenient: bool) -> exp.Query:
    """`is_lenient` allows three things that SQLite does not, and that Spider and GeoQuery have.

    They are `! =` with a space, `> ALL (SELECT …)`, and brackets around a query or a side of UNION.
    """
    if len(form) > MAX_SQL:
        raise LimitError(f"the query is longer than {MAX_SQL:,} characters, which is the limit")
    first = next((token for token in _TOKEN.findall(form) if token[:2] not in ("--", "/*")), "")
    if not first.lower().startswith(("select", "with", "(")):
        raise CorpusError(f'expected "SELECT" or "WITH", found {quote(form)}')
    if aggregate := _WIKISQL_AGGREGATE.match(form):
        raise CorpusError(
            f'expected "(" after {quote(aggregate[1])}',
            hint="this is WikiSQL's readable text, which is no SQL; give the queries themselves",
        )
    if dialect == SQLITE and not sqlite_parses(form):
        if not is_lenient:
            raise _sqlite_fault(form)
        form = _SPACED_OPERATOR.sub(lambda match: match[1] or "", form)
        # SQLite judges a copy in which the other two are rewritten. sqlglot can read them.
        stand_in = _BRACKETED_OPERAND.sub(r"\g<0> SELECT * FROM ", _QUANTIFIER.sub("", form))
        if not sqlite_parses(stand_in):
            raise _sqlite_fault(form)
    query = _sqlglot_tree(form, dialect)
    if not isinstance(query, exp.Query) or not query.selects:
        raise CorpusError(f"expected a query that selects something, found {quote(form)}")
    if '"' in form:
        for name in query.find_all(exp.Identifier):
            name.meta[DOUBLE_QUOTED] = name.quoted and form[name.meta.get("start", 0)] == '"'
    return query


def sqlite_parses(query: str) -> bool:
    return _complaint(query) is None


def _complaint(query: str) -> str | None:
    """What SQLite says against the syntax of the first statement, if anything."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
        try:
            database.execute(query)
        except sqlite3.Error as error:
            return None if str(error) == "not authorized" else str(error)
    return None


def _may_go_on(start: str) -> bool:
    """Whether some query begins with this text."""
    return _complaint(start) in (None, _CUT_SHORT)


def _sqlite_fault(query: str) -> CorpusError | LimitError:
    """SQLite names only the token that it refuses. To learn what it expected, others are tried."""
    complaint = _complaint(query) or ""
    if "overflow" in complaint or "too large" in complaint or "Recursion" in complaint:
        return LimitError(_TOO_DEEP)
    if complaint.startswith(("unrecognized token: \"'", 'unrecognized token: ""')):
        return CorpusError("a quotation mark is not closed")
    if complaint != _CUT_SHORT and not complaint.startswith(("near", "unrecognized")):
        return CorpusError(complaint, hint=_DIALECT_HINT)  # it says what is wrong in words
    tokens = list(_TOKEN.finditer(query))
    # A binary search for the first token after which the query cannot go on.
    refused = bisect_left(tokens, True, key=lambda token: not _may_go_on(query[: token.end()]))
    place = tokens[refused].start() if refused < len(tokens) else len(query)

    def fitting(candidates: dict[str, str]) -> list[str]:
        start = query[:place]
        return [name for name, token in candidates.items() if _may_go_on(f"{start}\n{token}")]

    choices = fitting(_NAME_OR_VALUE)
    if "a value" not in choices:
        # Where a value is not awaited, a name may only be an alias, which is no help to say.
        keywords = [word for word in fitting(_KEYWORDS) if not choices or word == '"FROM"']
        others = keywords + fitting(_OTHER_TOKENS)
        if sqlite_parses(query[:place]):
            others.append("the end")
        choices = others or choices or ['"("']
    error = expected(choices, query, place)
    error.hint = _DIALECT_HINT
    return error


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
            raise LimitError(_TOO_DEEP) from None
        fault = error.errors[0] if error.errors else {}
        near = fault.get("start_context", "") + fault.get("highlight", "") or form
        cause = f"expected a query in {dialect} that sqlglot can read"
        raise CorpusError(f"{cause}, but it stops at the end of {quote(near, tail=True)}") from None
    except SqlglotError:
        raise CorpusError("a quotation mark or a comment is not closed") from None
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
