"""Programs of our own in the notations of the field's benchmarks, each with its tree."""

PROGRAMS = {
    "scan": {
        "jump around right twice after turn left": (
            "after(twice(around(jump, right)), towards(turn, left))"
        ),
        "jump": "jump",
    },
    "sparql": {
        "SELECT DISTINCT ?x0 WHERE { M0 wdt:P1|wdt:P2 ?x0 . FILTER ( ?x0 != M1 ) }": (
            "select_distinct(<var>, where=wdt:P1 | wdt:P2(subject=M0, object=<var>), "
            "where=!=(<var>, M1))"
        ),
        "SELECT count(*) WHERE {\n?x0 a ns:zoo.heron .\n?x0 ^ns:zoo.keeps/ns:zoo.in ns:m.0a1\n}": (
            "select(count(*), where=a(subject=<var>, object=ns:zoo.heron), "
            "where=^ ns:zoo.keeps / ns:zoo.in(subject=<var>, object=ns:m.0a1))"
        ),
        'ask {?x0 :name "Siân". M1 :fed ?x0.}': (
            'ask(where=:name(subject=<var>, object="Siân"), where=:fed(subject=M1, object=<var>))'
        ),
    },
    "sql": {
        'SELECT T1.Name FROM Herons AS T1 WHERE (age > 3 AND pond = "Mere") AND NOT tame': (
            "select(herons.name, from=herons, where=and(and=gt(herons.age, 3), "
            "and=eq(herons.pond, 'Mere'), and=not(herons.tame)))"
        ),
        "select pond, count(*) as n from herons group by pond order by n desc limit 1;": (
            "select(herons.pond, count(*), from=herons, group=group(herons.pond), "
            "limit=limit(1), order=order(desc(count(*))))"
        ),
        "SELECT max(t.n) FROM (SELECT count(*) AS n FROM a LEFT JOIN b ON a.k = b.k) t": (
            "select(max(subquery.1), from=select(count(*), from=a, "
            "join1=join left(b, on=eq(side=a.k, side=b.k))))"
        ),
    },
    "lispress": {
        '(Yield :output (:wings (Find :name #(Name "Siân \\"S\\"") :among (Flock[Heron]))))': (
            'Yield(output=:wings(Find(name=Name("Siân \\"S\\""), among=Flock[Heron])))'
        ),
        "(let (x0 (^((List Heron)) wade 2L)) (Yield (^(Heron) item x0 ^Long 3)))": (
            "let(<var>, wade(type=List(Heron), 2L), "
            "body=Yield(item(type=Heron, <var>, 3(ascribed=Long))))"
        ),
    },
    "lambda": {
        "( lambda $0 e ( and ( heron $0 ) ( or ( in $0 po0 ) ( < ( age $0 ) 3:i ) ) ) )": (
            "lambda(<var>, type=e, and(and=heron(<var>), "
            "and=or(or=in(<var>, po0), or=<(age(<var>), 3:i))))"
        ),
        "(argmax $x (exists $y (eats $x $y)) (count $x))": (
            "argmax(<var>, exists(<var>, eats(<var>, <var>)), count(<var>))"
        ),
    },
    "prolog": {
        r"answer(A,(heron(A),\+ near(A,B),const(B,pond('tŷ croes',_))))": (
            "answer(<var>, and(and=heron(<var>), and=not(near(<var>, <var>)), "
            "and=const(<var>, pond(tŷ croes, _))))"
        ),
        r"_answer ( A , \+ ( _age ( A , 3.5 ) ; _in ( A , ' tŷ croes ' ) ) )": (
            "_answer(<var>, not(or(or=_age(<var>, 3.5), or=_in(<var>, tŷ croes))))"
        ),
    },
    "overnight": {
        "( call SW.filter en.heron ( string ! type ) ( string ! = ) ( number 3 en.inch ) )": (
            "SW.filter(en.heron, ! type, ! =, number 3 en.inch)"
        ),
        "(call SW.list ((lambda s (call SW.get (var s) (string date))) (date 2001 2 -1)))": (
            "SW.list(apply(lambda(<var>, SW.get(<var>, date)), date 2001 2 -1))"
        ),
    },
}


def drawn(tree):
    """A tree as in functional notation, with the labels that are not the next number."""
    parts, number = [], 1
    for label, child in tree.children:
        parts.append(drawn(child) if label == str(number) else f"{label}={drawn(child)}")
        number += label == str(number)
    return f"{tree.word}({', '.join(parts)})" if parts else tree.word
