"""Two queries are one tree only if they give the same columns and rows."""

import random
import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import permutations, product

import pytest

from logic.corpus import first_difference, parse_form, tree_key
from logic.errors import CorpusError

pytest.importorskip("sqlglot")

AB, BA = "a JOIN b ON a.k = b.k", "b JOIN a ON a.k = b.k"


def are_same(one, other, notation="sql"):
    forms = parse_form(one, notation), parse_form(other, notation)
    is_same = first_difference(*forms, notation) is None
    assert is_same == (tree_key(forms[0]) == tree_key(forms[1]))
    return is_same


@pytest.mark.parametrize(
    ("query", "order_counts"),
    [
        ("SELECT * FROM {}", True),
        ("SELECT DISTINCT a.x, * FROM {}", True),
        ("SELECT * FROM c JOIN ({})", True),
        ("SELECT t.* FROM ({}) AS t", True),
        ("SELECT * FROM (SELECT * FROM {})", True),
        ("SELECT 1 WHERE EXISTS (SELECT * FROM {} EXCEPT SELECT * FROM c)", True),
        ("SELECT 1 WHERE EXISTS (SELECT * FROM {})", False),
        ("SELECT count(*) FROM {}", False),
        ("SELECT a.*, b.* FROM {}", False),
        ("SELECT * FROM (SELECT a.x FROM {})", False),
    ],
)
def test_the_order_of_joins_counts_where_a_star_shows_it(query, order_counts):
    assert are_same(query.format(AB), query.format(BA)) != order_counts


def test_under_a_star_only_the_order_of_the_tables_counts():
    gold = "SELECT * FROM t a JOIN t b ON a.k = b.up JOIN c ON b.j = c.j"
    assert are_same(gold, "SELECT * FROM (t x JOIN t y) JOIN c ON c.j = y.j AND y.up = x.k")
    assert not are_same(gold, "SELECT * FROM t b JOIN t a ON a.k = b.up JOIN c ON b.j = c.j")


@pytest.mark.parametrize(
    ("notation", "query"),
    [
        ("sql", "SELECT x FROM (a JOIN {}) AS t"),
        ("sql", "SELECT x FROM ((a JOIN b) JOIN {})"),
        ("sql", "SELECT x FROM ((a JOIN b) JOIN {}) AS t"),
        ("sql", "SELECT x FROM a JOIN ((SELECT 1) AS b JOIN {})"),
        ("sql:postgres", "SELECT x FROM a JOIN b JOIN {} ON b.k = 1 ON a.k = 1"),
        ("sql:tsql", "SELECT x FROM a WITH (INDEX({}))"),
        ("sql:bigquery", "SELECT * EXCEPT ({}) FROM a"),
        ("sql:bigquery", "SELECT a.* REPLACE ({} AS x) FROM a"),
        ("sql:bigquery", "SELECT * FROM a PIVOT (sum({}) FOR y IN ('z'))"),
    ],
)
def test_nothing_that_hangs_on_a_table_or_a_star_is_lost(notation, query):
    assert not are_same(query.format("c"), query.format("d"), notation)


@pytest.mark.parametrize("results", ["*", "a.x, b.x, c.y"])
def test_joins_with_one_tree_give_the_same_rows_in_sqlite(results):
    rng = random.Random(0)
    joins = ["JOIN {}", "JOIN {0} ON {0}.k = 1", "LEFT JOIN {0} ON {0}.k = 1"]
    joins += ["NATURAL JOIN {}", "JOIN {} USING (k)"]
    rows_by_tree = defaultdict(set)
    with closing(sqlite3.connect(":memory:")) as database:
        for table, columns in {"a": "k, x", "b": "k, x", "c": "k, y"}.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
            rows = [(rng.randrange(3), rng.randrange(3)) for _ in range(6)]
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        for (first, second, third), (one, other) in product(
            permutations("abc"), product(joins, repeat=2)
        ):
            query = f"SELECT {results} FROM {first} {one.format(second)} {other.format(third)}"
            rows = sorted(map(repr, database.execute(query)))
            rows_by_tree[tree_key(parse_form(query, "sql"))].add(tuple(rows))
    assert all(len(tables) == 1 for tables in rows_by_tree.values())
    assert results == "*" or len(rows_by_tree) < 120  # of 150 queries


def test_a_common_table_that_hides_another_is_told_from_its_neighbour():
    query = (
        "WITH a AS (SELECT 1 AS x) SELECT x FROM "
        "(WITH {} AS (SELECT 2 AS x), b AS (SELECT 3 AS x) SELECT x FROM {})"
    )
    assert not are_same(query.format("a", "a"), query.format("a", "b"))
    assert are_same(query.format("a", "b"), query.format("c", "b"))


def test_the_number_of_a_result_may_stand_in_brackets():
    assert are_same("SELECT x, y FROM a ORDER BY (2)", "SELECT x, y FROM a ORDER BY y")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT x FROM a WHERE site = 'stackoverflow", "not closed"),
        ("SELECT x FROM a WHERE size = 'too large", "not closed"),
        ("SELECT x y Recursion FROM a", "expected"),
    ],
)
def test_no_word_of_a_malformed_query_makes_it_too_deep(query, cause):
    with pytest.raises(CorpusError, match=cause):
        parse_form(query, "sql")
