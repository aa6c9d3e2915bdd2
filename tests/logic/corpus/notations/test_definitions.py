"""SQL, SPARQL and Lispress are held to their own definitions.

Damage that a definition refuses is never graded right, and a respelling always is.
"""

import gzip
import json
import random
import re
import sqlite3
from contextlib import closing

import pytest

from logic.analysis.predict.outputs import read_output
from logic.corpus import ReadOptions, first_difference, parse_form, read_corpus
from logic.errors import CorpusError
from tests.logic.corpus.notations.programs import PROGRAMS

sqlglot = pytest.importorskip("sqlglot")
exp = sqlglot.exp


def graded(gold, output, notation):
    """One of "right", "wrong" and "malformed"."""
    example = parse_form(gold, notation)
    try:
        difference = first_difference(example, read_output(output, notation, example), notation)
    except CorpusError:
        return "malformed"
    return "wrong" if difference else "right"


JOINED = "SELECT a.x FROM a JOIN b ON a.k = b.k JOIN c ON b.j = c.j"
SELF = "SELECT a.x FROM t a JOIN t b ON a.k = b.up"
LEFT = "SELECT a.x FROM a LEFT JOIN b ON a.k = b.k"
COUNTED = "SELECT p, count(*) FROM f GROUP BY p ORDER BY count(*)"
SQL = [
    ("SELECT a || b FROM t", "SELECT b || a FROM t", "wrong"),
    ("SELECT date('now', '-1 year')", "SELECT date('now', '+5 days')", "wrong"),
    ("SELECT `a b` FROM t WHERE `c d` > 9", 'SELECT "a b" FROM [t] WHERE 9 < "c d"', "right"),
    ("SELECT a FROM t WHERE b = 'K'", 'SELECT a FROM t WHERE "K" = "b"', "right"),
    ('SELECT a FROM t WHERE b IN ("K", "L")', "SELECT a FROM t WHERE b IN ('K', 'L')", "right"),
    ('SELECT a FROM t WHERE b = "K"', "SELECT a FROM t WHERE b = K", "wrong"),
    ('SELECT strftime("%Y", a) FROM t', "SELECT STRFTIME('%Y', a) FROM t", "right"),
    ("SELECT a FROM t WHERE b = 'D:\\'", "select a from t where b = 'D:\\';", "right"),
    ("SELECT a FROM t WHERE b ! = '! ='", "SELECT a FROM t WHERE b <> '! ='", "right"),
    ("SELECT a FROM t WHERE b ! = 1", "select a from t where b ! = 1", "right"),
    ("SELECT a FROM t WHERE b != 1", "SELECT a FROM t WHERE b ! = 1", "malformed"),
    (
        "SELECT a FROM t WHERE b > ALL (SELECT 1)",
        "SELECT a, FROM t WHERE b > ALL (SELECT 1)",
        "malformed",
    ),
    ("(SELECT a FROM t) UNION (SELECT a FROM u)", "SELECT a FROM t UNION SELECT a FROM u", "right"),
    ("SELECT a FROM t", "-- all of them\nSELECT a FROM t; -- done", "right"),
    ("SELECT a FROM t", "SELECT a, FROM t", "malformed"),
    ("SELECT a FROM t", "SELECT a FROM t ORDER", "malformed"),
    ("SELECT a FROM t", "SELECT a FROM t; DROP TABLE t", "malformed"),
    ("SELECT a FROM t", "WITH u AS (SELECT 1) DELETE FROM t", "malformed"),
    ("SELECT a FROM t WHERE b NOT LIKE 'x'", "SELECT a FROM t WHERE NOT b LIKE 'x'", "right"),
    ("SELECT a FROM t WHERE b NOT LIKE 'x'", "SELECT a FROM t WHERE b LIKE 'x'", "wrong"),
    ("SELECT a FROM t WHERE b < c", "SELECT a FROM t WHERE c > b", "right"),
    ("SELECT a FROM t WHERE b < c", "SELECT a FROM t WHERE c < b", "wrong"),
    ("SELECT a FROM t WHERE b < 9", "SELECT a FROM t WHERE 9 < b", "wrong"),
    (JOINED, "SELECT a.x FROM c JOIN b ON c.j = b.j INNER JOIN a ON b.k = a.k", "right"),
    (JOINED, "SELECT a.x FROM (a JOIN b) JOIN c ON a.k = b.k AND b.j = c.j", "right"),
    (JOINED, "SELECT a.x FROM a JOIN (b JOIN c ON b.j = c.k) ON a.k = b.k", "wrong"),
    (SELF, "SELECT b.x FROM t a JOIN t b ON a.up = b.k", "right"),
    (SELF, "SELECT b.x FROM t a JOIN t b ON a.k = b.up", "wrong"),
    (LEFT, "SELECT a.x FROM b LEFT JOIN a ON a.k = b.k", "wrong"),
    (LEFT, "SELECT a.x FROM a LEFT OUTER JOIN b ON b.k = a.k", "right"),
    ("SELECT x FROM a JOIN b USING (k)", "SELECT x FROM b JOIN a USING (k)", "right"),
    ("SELECT x FROM a JOIN b USING (k)", "SELECT x FROM a NATURAL JOIN b", "wrong"),
    ("SELECT T1.x FROM t AS T1", "SELECT t.x FROM t AS T1", "wrong"),
    ("SELECT a + 1 AS b FROM t WHERE b > 2", "SELECT a + 1 AS c FROM t WHERE c > 2", "right"),
    ("SELECT a FROM t WHERE b > 2", "SELECT a AS b FROM t WHERE b > 2", "right"),
    ("SELECT json_extract(a, '$.B') FROM t", "SELECT json_extract(a, '$.b') FROM t", "wrong"),
    (COUNTED, "SELECT p, count(*) AS p2 FROM f GROUP BY 1 ORDER BY p2", "right"),
    (COUNTED, "SELECT p, count(*) AS p FROM f GROUP BY p ORDER BY p", "right"),
    (COUNTED, "SELECT p, count(*) FROM f GROUP BY p ORDER BY 1", "wrong"),
    (
        "SELECT sum(s) FROM f GROUP BY p HAVING sum(s) > 5",
        "SELECT sum(s) AS s FROM f GROUP BY p HAVING sum(s) > 5",
        "right",
    ),
    (
        "SELECT x AS n FROM a UNION SELECT y FROM b ORDER BY n",
        "SELECT x FROM a UNION SELECT y AS m FROM b ORDER BY m",
        "right",
    ),
    (
        "SELECT x, z FROM a UNION SELECT y, z FROM b ORDER BY x",
        "SELECT x, z FROM a UNION SELECT y, z FROM b ORDER BY 2",
        "wrong",
    ),
    (
        "SELECT n FROM b JOIN (SELECT count(*) AS n FROM a) AS t",
        "SELECT u.m FROM (SELECT count(*) AS m FROM a) AS u JOIN b",
        "right",
    ),
]
TRIPLES = "SELECT ?x { ?x :p M0 . ?x :p M1 . ?x :q ?y }"
SPARQL = [
    (TRIPLES, "SELECT $z WHERE { ?z :p M1 , M0 ; :q [] ; . } # done", "right"),
    (TRIPLES, "SELECT ?x { ?x :p M0 ?x :p M1 . ?x :q ?y }", "malformed"),
    (TRIPLES, "SELECT ?x { ?x :p M0 . . ?x :p M1 . ?x :q ?y }", "malformed"),
    (TRIPLES, "SELECT ?x * { ?x :p M0 . ?x :p M1 . ?x :q ?y }", "malformed"),
    (TRIPLES, f"PREFIX : <http://x.org/> {TRIPLES}", "right"),
    (f"PREFIX : <http://x.org/> {TRIPLES}", TRIPLES, "right"),
    (f"PREFIX : <http://x.org/> {TRIPLES}", f"PREFIX : <http://y.org/> {TRIPLES}", "wrong"),
    (
        "PREFIX o: <http://x.org/> ASK { o:a o:b 1 }",
        "BASE <http://x.org/> ASK { <a> <b> 1 }",
        "right",
    ),
    ("ASK { M0 :p ?x . ?x :q M1 }", "ASK { M0 :p [ :q M1 ] }", "right"),
    ("ASK { M0 a :pot }", "ASK { M0 rdf:type :pot }", "right"),
    ("ASK { M0 a :pot }", "ASK { a a :pot }", "malformed"),
    ("ASK { M0 ?p M1 . M1 ?p M2 }", "ASK { M0 ?p M1 . M1 ?q M2 }", "wrong"),
    ("ASK { M0 :p/(:q|^:r)* ?x }", "ASK { M0 :p/(:q|^:r)+ ?x }", "wrong"),
    ('ASK { M0 :p "it\'s"@en }', "ASK { M0 :p '''it\\'s'''@EN }", "right"),
    ("ASK { ?x :p ?y FILTER (?x != ?y) }", "ASK { FILTER (?y != ?x) ?x :p ?y }", "right"),
    ("ASK { ?x :p ?y FILTER (?y < 5) }", "ASK { ?x :p ?y FILTER (5 > ?y) }", "right"),
    ("ASK { ?x :p ?y FILTER (?x < ?y) }", "ASK { ?x :p ?y FILTER (?y < ?x) }", "wrong"),
    ("SELECT count(*) { M0 :p M1 }", "SELECT (COUNT(*) AS ?n) { M0 :p M1 }", "right"),
    (
        "SELECT count(*) WHERE { M0 ns:film.actor.film/ns:film.role.film ns:m.02zsn }",
        "SELECT count ( * ) WHERE { M0 film.actor.film/ns:film.role.film m_02zsn }",
        "right",
    ),
]
LISPRESS = [
    ('(f 4.0 "tea" true)', '(f #(Number 4) #(String " t\\u0065a ") #(Boolean true))', "right"),
    ("(f 4)", "(f 4L)", "wrong"),
    ("(f 4.25)", "(f 4.2)", "wrong"),
    ('(f "tea")', '(f "t\\ea")', "malformed"),
    ('(f "tea")', '(f "\\ud800")', "malformed"),
    ("(:start (Now))", '(get (Now) #(Path "start"))', "right"),
    ("(let (x0 (A)) (f x0) (g x0))", "(let (x0 (A)) (g x0) (f x0))", "wrong"),
    ("(let (x0 (A)) (f x0) (g x0))", "(let (it (A)) (do (f it) (g it)))", "right"),
    ("(^((List A) (List B)) f)", "(^((List B) (List A)) f)", "wrong"),
    ("(^(A B) f)", "(^((A B)) f)", "wrong"),
    ("(g (^(A) f))", "(g ^A (f))", "wrong"),
    ("(f (lambda (^(List A) x0) (g x0)))", "(f (lambda (^(List A) x7) (g x7)))", "right"),
    ("(f (lambda (^A x0 ^A x1) (g x0)))", "(f (lambda (^A x0 ^A x1) (g x1)))", "wrong"),
]


@pytest.mark.parametrize(
    ("notation", "gold", "output", "result"),
    [
        (notation, *case)
        for notation, cases in {"sql": SQL, "sparql": SPARQL, "lispress": LISPRESS}.items()
        for case in cases
    ],
)
def test_cases(notation, gold, output, result):
    assert graded(gold, output, notation) == result


def test_no_argument_of_a_function_of_sqlite_is_lost():
    with closing(sqlite3.connect(":memory:")) as database:
        functions = database.execute("SELECT name, narg FROM pragma_function_list").fetchall()
    for name, arity in functions:
        for size in [arity] if arity >= 0 else (2, 4) if "json" in name else (2, 3, 4):
            arguments = [f"c{number}" for number in range(size)]
            query = f"SELECT {name}({', '.join(arguments)})"
            if name.isidentifier() and not name.startswith("current_"):
                assert set(arguments) <= set(parse_form(query, "sql").words), query


def test_another_dialect(save):
    path = save("Who ?\tSELECT a::int FROM t WHERE b ILIKE 'x'\n")
    with pytest.raises(CorpusError, match="--dialect"):
        read_corpus(path)
    assert read_corpus(path, ReadOptions(dialect="Postgres")).inventory.notation == "sql:postgres"
    assert graded("SELECT a || b", "SELECT b OR a", "sql:mysql") == "right"
    with pytest.raises(CorpusError, match="did you mean postgres"):
        ReadOptions(dialect="postgresql")


@pytest.mark.parametrize(
    ("notation", "form", "cause"),
    [
        ("sql", "SELECT a, FROM t", 'a name or a value after "SELECT a,", found "FROM t"'),
        ("sql", "SELECT a FROM t ORDER", '"BY" after "SELECT a FROM t ORDER", found the end'),
        (
            "sql",
            "SELECT max(a FROM t",
            'an operator, "," or ")" after "SELECT max(a", found "FROM t"',
        ),
        (
            "sparql",
            "ASK { M0 :p M1 M1 :p M2 }",
            '",", ".", ";", "FILTER" or "}" after "ASK { M0 :p M1", found "M1 :p M2 }"',
        ),
    ],
)
def test_a_message_says_what_was_expected(notation, form, cause):
    with pytest.raises(CorpusError) as caught:
        parse_form(form, notation)
    assert caught.value.cause == f"expected {cause}"


TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[?]?\w[\w.:]*|[<>!=]+|\S""")


def damaged(form, rng, spare=(",", "(", ")", ".", ";")):
    """With a token dropped, doubled, moved or put in, or with the end cut off."""
    spans = [token.span() for token in TOKEN.finditer(form)]
    start, end = rng.choice(spans)
    other = form[slice(*rng.choice(spans))]
    before, token, after = form[:start], form[start:end], form[end:]
    return rng.choice(
        [
            f"{before} {after}",
            f"{before}{token} {token}{after}",
            f"{before}{other} {token}{after}",
            f"{before}{token} {rng.choice(spare)} {after}",
            f"{form} {other}",
            form[: rng.randrange(1, len(form))],
        ]
    ).strip()


@pytest.mark.parametrize("notation", PROGRAMS)
def test_no_message_shows_a_regular_expression(notation):
    rng, causes = random.Random(0), set()
    for form in rng.choices(list(PROGRAMS[notation]), k=150):
        try:
            parse_form(damaged(form, rng), notation)
        except CorpusError as error:
            causes.add(re.split(" after |, found ", error.cause)[0])
    assert causes
    assert [cause for cause in causes if re.search(r"\\[wds]|\(\?|\[\^|\]\+|_", cause)] == []


def sqlite_parses(query):
    """Without our authorizer: SQLite looks for tables and columns only once it has parsed."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"EXPLAIN {query}")
        except sqlite3.Error as error:
            return str(error).startswith("no such")
    return True


@pytest.fixture(scope="module")
def queries(shared):
    folder = shared / "data/sql"
    forms = [row["query"] for row in json.loads((folder / "spider-dev.json").read_text("utf-8"))]
    for path in sorted(folder.glob("geography-*.txt")):
        forms += [row.split("|||")[1].strip() for row in path.read_text("utf-8").splitlines()]
    return list(dict.fromkeys(forms))


@pytest.mark.slow
def test_no_query_that_sqlite_cannot_parse_is_right(queries):
    rng = random.Random(0)
    pairs = [
        (gold, damaged(gold, rng)) for gold in filter(sqlite_parses, queries) for _ in range(5)
    ]
    refused = [(gold, output) for gold, output in pairs if not sqlite_parses(output)]
    assert len(refused) > 4000
    assert [pair for pair in refused if graded(*pair, "sql") != "malformed"] == []


MIRRORED = {"EQ": "EQ", "NEQ": "NEQ", "GT": "LT", "LT": "GT", "GTE": "LTE", "LTE": "GTE"}


def respelt_sql(gold, rng):
    """With other aliases and quotes, and sides, inner joins and conjuncts in another order."""
    query = sqlglot.parse_one(gold, "mysql")  # where "Kyle" is a string, as Spider means it
    tables = {table.name.lower() for table in query.find_all(exp.Table)}
    aliases = {node.alias.lower() for node in query.find_all(exp.Alias, exp.Table, exp.Subquery)}
    results = [node for alias in query.find_all(exp.Alias) for node in alias.find_all(exp.Column)]
    aliases -= tables | {column.name.lower() for column in results if column.name.lower() in gold}
    for node in list(query.walk())[::-1]:  # from the leaves up
        if isinstance(node, exp.Identifier):
            is_alias = node.name.lower() in aliases
            name = f"renamed_{node.name}" if is_alias else node.name
            node.set("quoted", rng.random() < 0.4)  # in double quotes
            node.set("this", name if node.quoted else rng.choice([name, f"`{name}`", f"[{name}]"]))
        elif type(node).__name__ in MIRRORED and not isinstance(node.expression, exp.All):
            mirrored = getattr(exp, MIRRORED[type(node).__name__])
            node.replace(mirrored(this=node.expression, expression=node.this))
        elif isinstance(node, exp.Div):
            node.set("safe", False)  # or MySQL's division would be written with NULLIF
        elif isinstance(node, exp.And):
            node.replace(exp.And(this=node.expression, expression=node.this))
        elif (joins := node.args.get("joins")) and not any(join.side for join in joins):
            sources = [node.args["from_"].this, *(join.this for join in joins)]
            conditions = [join.args["on"] for join in joins if join.args.get("on")]
            has_star = any(isinstance(result, exp.Star) for result in node.selects)
            first, *others = sources if has_star else rng.sample(sources, len(sources))
            node.set("from_", exp.From(this=first))
            node.set("joins", [exp.Join(this=source, kind="INNER") for source in others])
            if conditions:
                node.args["joins"][-1].set("on", exp.and_(*conditions[::-1]))
    return query.sql()


@pytest.mark.slow
def test_every_respelt_query_is_right(queries):
    rng = random.Random(0)
    pairs = [(gold, respelt_sql(gold, rng)) for gold in queries]
    assert len(pairs) > 1000
    assert [pair for pair in pairs if graded(*pair, "sql") != "right"] == []


@pytest.fixture(scope="module")
def patterns(shared):
    rows = (shared / "data/mcwq/mcd1-dev.txt").read_text("utf-8").splitlines()
    return [row.partition("OUT:")[2].strip() for row in random.Random(0).sample(rows, 1000)]


@pytest.mark.slow
def test_no_pattern_that_rdflib_cannot_parse_is_right(patterns):
    parse = pytest.importorskip("rdflib.plugins.sparql.parser").parseQuery
    rng = random.Random(0)
    pairs = [(gold, damaged(gold, rng)) for gold in patterns for _ in range(5)]
    right = [output for gold, output in pairs if graded(gold, output, "sparql") == "right"]
    assert right  # such as those with a dot or a semicolon at the end
    for output in right:
        parse(re.sub(r"\bM\d+\b", r"<\g<0>>", output))


def respelt_sparql(gold, rng):
    """With other variables, prefixes and abbreviations, and clauses and sides in another order."""
    head, body = re.sub(r"\?x(\d)", r"$v\1", gold).rstrip(" }").split("{")
    clauses = [clause.split() for clause in body.split(" . ")]
    rng.shuffle(clauses)
    filters, by_subject = [], {}
    for clause in clauses:
        if clause[0] == "FILTER":
            filters.append(f"FILTER({clause[4]} != {clause[2]})")
        else:
            by_subject.setdefault(clause[0], {}).setdefault(clause[1], []).append(clause[2])
    triples = [
        f"{subject} " + " ; ".join(f"{path} {', '.join(ends)}" for path, ends in paths.items())
        for subject, paths in by_subject.items()
    ]
    prologue = "PREFIX wd: <http://www.wikidata.org/entity/>\n"
    return f"{prologue}{head.lower()}{{ {' '.join(filters)} {' . '.join(triples)} . }}"


@pytest.mark.slow
def test_every_respelt_pattern_is_right(patterns):
    rng = random.Random(0)
    pairs = [(gold, respelt_sparql(gold, rng)) for gold in patterns]
    assert [pair for pair in pairs if graded(*pair, "sparql") != "right"] == []


@pytest.fixture(scope="module")
def programs(shared):
    forms = []
    for version in "12":
        with gzip.open(shared / f"data/smcalflow/v{version}-valid.jsonl.gz", "rt") as file:
            turns = [turn["lispress"] for line in file for turn in json.loads(line)["turns"]]
        forms += random.Random(0).sample(sorted(set(turns)), 500)
    return forms


def s_expression(text):
    """The description's syntax, transcribed: nested lists, or None if it is not one expression."""
    stack = [[]]
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|[()#^"]|[^\s()"]+', text):
        if token == "(":
            stack[-1].append(inner := [])
            stack.append(inner)
        elif token == '"' or (token == ")" and len(stack) == 1):
            return None
        elif token == ")":
            stack.pop()
        else:
            stack[-1].append(token)
    return stack[0] if len(stack) == 1 else None


@pytest.mark.slow
def test_no_damaged_program_is_right(programs):
    rng = random.Random(0)
    pairs = [(gold, damaged(gold, rng, "()^#:")) for gold in programs for _ in range(5)]
    changed = [pair for pair in pairs if s_expression(pair[0]) != s_expression(pair[1])]
    assert len(changed) > 4000
    assert [pair for pair in changed if graded(*pair, "lispress") == "right"] == []


def respelt_lispress(term, rng):
    """With other variables and spellings of literals, and named arguments in another order."""
    if isinstance(term, str):
        if re.fullmatch(r"\d+(\.0)?", term):
            return term.removesuffix(".0") if "." in term else f"{term}.0"
        return re.sub(r"^x(\d+)$", r"item\1", re.sub(r'^"(.*)"$', r'" \1 "', term))
    parts = []
    for part in term:
        is_named = len(parts) > 1 and re.fullmatch(r":\w+|:\w+ #", parts[-1])
        text = respelt_lispress(part, rng)
        parts.append(f"{parts.pop()} {text}" if is_named else text)
    if all(part.startswith(":") for part in parts[1:]):
        parts[1:] = rng.sample(parts[1:], len(parts[1:]))
    return "(" + "\n ".join(parts) + ")"


@pytest.mark.slow
def test_every_respelt_program_is_right(programs):
    rng = random.Random(0)
    pairs = [(gold, respelt_lispress(s_expression(gold)[0], rng)) for gold in programs]
    assert [pair for pair in pairs if graded(*pair, "lispress") != "right"] == []
