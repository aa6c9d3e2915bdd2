import re

import pytest

from qvr_bridge import ParseError, read_declarations
from qvr_bridge.syntax import tree
from qvr_bridge.syntax.parser import parse
from tests.qvr_bridge.generators import CASES

ALL_CASES = sorted(CASES.glob("*.qvr"))
VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("    ", "\t"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "margin": lambda text: re.sub("(?m)^", "  ", text),
    "comments": lambda text: text.replace("\n", " # é\n#{ a\nb }#\n \n"),
    "comments before code": lambda text: re.sub("(?m)^( *)(?=[A-Z]|sig)", r"\1#{ a }# ", text),
    "comments for blanks": lambda text: re.sub("(?m)^ {8}(?=[A-M])", "#{ a }# ", text),
}


def expression(text):
    return parse(f"loss L\n  {text}")[0].body


@pytest.mark.parametrize("path", ALL_CASES, ids=lambda path: path.stem)
def test_every_case_however_it_is_saved(path, tmp_path):
    text = path.read_text(encoding="utf-8")
    signatures = read_declarations(path).signatures
    for name, variant in VARIANTS.items():
        (tmp_path / "saved.qvr").write_bytes(variant(text).encode())
        assert parse(variant(text)) == parse(text), name
        assert read_declarations(tmp_path / "saved.qvr").signatures == signatures != {}
    (tmp_path / "saved.qvr").write_bytes(re.sub(r'"(\w+)"', r'"\1é語"', text).encode())
    for name, signature in read_declarations(tmp_path / "saved.qvr").signatures.items():
        for sort in signature.sorts.values():
            plain = signatures[name].sorts[sort.name].vocab or ()
            assert list(sort.vocab or ()) == [w + "é語" if isinstance(w, str) else w for w in plain]


@pytest.mark.parametrize("name", ["lambda_calculus", "typed_graph"])
def test_both_forms_give_one_tree(name):
    braces = (CASES / f"brace_{name}.qvr").read_text()
    assert parse(braces) == parse((CASES / f"{name}.qvr").read_text())


@pytest.mark.parametrize("path", sorted(CASES.glob("brace_*.qvr")), ids=lambda path: path.stem)
@pytest.mark.parametrize("space", [" ", "\n", "\n  "])
def test_line_breaks_mean_nothing_in_the_brace_form(path, space):
    text = re.sub("#.*", "", path.read_text())
    assert parse(space.join(text.split())) == parse(text)


def test_a_deduction_and_its_losses_in_both_forms():
    indented = r"""
deduction G : W -> I [semiring=Viterbi, depth=4]
    atoms S, N
    rule back : Y, X\Y ⊢ X #[learnable]
    lexicon
        "a", "b" : {S, N} = f(x, 1) #[learnable]
        "c" : * = c
        "d" : (S\N)/N = d
loss A [weight=0.5 * beta, on=rule(back, G)]
    1
loss B [on=chart(G)]
    1
"""
    braces = r"""
deduction G : W -> I {
    semiring Viterbi, depth 4 atoms { S, N } rule back : Y, X\Y |- X @ learnable
    lexicon { "a", "b" : {S, N} = f(x, 1) @ learnable, "c" : * = c "d" : S\N/N = d }
}
loss A weight 0.5 * beta on rule back in G { 1 } loss B on chart of G { 1 }
"""
    assert parse(indented) == parse(braces)
    assert [entry.learnable for entry in parse(braces)[0].entries[1:]] == [True, True, False, False]


@pytest.mark.parametrize(
    ("bare", "bracketed"),
    [
        ("a - b - c", "(a - b) - c"),
        ("a + b * c % d", "a + ((b * c) % d)"),
        ("-a * b", "(-a) * b"),
        ("not a == b || c && d", "((not a) == b) || (c && d)"),
        ("x -> y -> x + y", "x -> (y -> (x + y))"),
        ("-D(v).log_prob(t)[0]", "-(((D(v)).log_prob(t))[0])"),
        ("a--1", "a - (-1)"),
        ("a<-1", "a < (-1)"),
        ("[1., .5, 1e-3,]", "[\n1.0,\n0.5, 0.001]"),
    ],
)
def test_precedence_and_literals(bare, bracketed):
    assert expression(bare) == expression(bracketed)


def test_constants_keep_their_types():
    items = expression(r'(true, unit, 2, 2.0, "a\"\\\n\u00e9\q")').items
    assert repr([item.value for item in items]) == repr([True, None, 2, 2.0, 'a"\\\néq'])
    assert isinstance(expression("(a,)"), tree.TupleOf)


def test_no_keyword_is_reserved():
    indented = """
signature signature
    sorts
        data : data [dim=2]
        dim : object
        sorts : index
    constructors
        init : data -> dim
        binds : -> dim
encoder encoder : signature
    dim dim = 2
    op init(op) recurrent recurrent |-> op
    op dim |-> message
"""
    braces = """
signature signature {
    sorts { data : data dim 2 dim : object sorts : index }
    constructors { init : data -> dim binds : -> dim }
}
encoder encoder over signature { dim dim = 2 init(op) recurrent recurrent |-> op dim |-> message }
"""
    assert parse(indented) == parse(braces)


@pytest.mark.parametrize("name", ["over", "using", "depth", "inverts", "memory"])
def test_a_word_of_the_brace_header_may_be_a_name(name):
    assert expression(f"{name} * 2") == expression(f"({name}) * 2")
    braces = f"""
        encoder {name} over {name}
        decoder D over {name} inverts {name}
        decoder F over {name} depth 2
        export D"""
    indented = f"""
        encoder {name} : {name}
        decoder D : {name} [inverts={name}]
        decoder F : {name} [depth=2]
        export D"""
    assert parse(braces) == parse(indented)


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("morphism f : A -> B", 1, 1, "unsupported declaration `morphism`"),
        ("export A\nlet f = g >> h", 2, 1, "unsupported declaration `let`"),
        ("signatur S\n", 1, 1, "did you mean signature?"),
        ('deduction G : A -> B\n  lexicon from "f"', 2, 11, "from a file is not supported"),
        ("deduction G : A -> B { binders { Lam } }", 1, 24, "in a deduction is not supported"),
        ("loss L\n  factor i : T in i", 2, 3, "`factor ... in` is not supported"),
        ("encoder E : S #[fast]", 1, 15, "a pragma is not supported"),
        ("signature S\n  constructors\n    C : A * A", 3, 11, "expected `,` or `->`\n"),
        ("program P : A -> B\n  sample x : A <- Normal()", 2, 12, "plate is not supported"),
        ("decoder D over S depth 4\n  body |-> recursive", 2, 3, "`decoder D : SIGNATURE"),
        ("encoder E : S\n  Stop |-> 0.0", 2, 3, "as in `op Stop`"),
        ("signature S\n  sort\n    A : object", 2, 3, "did you mean sorts?"),
        ("signature S\n  sorts\n    A object", 3, 7, "got `object`, expected `:`"),
        ("signature S\n    sorts\n      A : data\n  binders", 4, 3, "indentation"),
        ("signature S\n  sorts\n    A : data [dim=3\nexport A", 3, 14, "never closed"),
        ("signature S { sorts { A : data }", 1, 13, "never closed"),
        ("deduction {", 1, 11, "never closed"),
        ("signature A\u0308", 1, 12, "combining"),
        ("loss L\n  a +", 2, 6, "got the end of the line, expected an expression"),
        ("loss L\n  a ** 2", 2, 6, "expected an expression"),
        ('loss L\n  f("a)', 2, 5, "does not end"),
        ("loss L\n  1 #{ note", 2, 5, "never ends"),
        (f"loss L\n  {'-' * 5000}1", 2, 102, "at most 100 deep"),
        (f"loss L\n  {'1' * 5000}", 2, 3, "digits"),
    ],
)
def test_an_error_has_a_position_and_a_caret(text, line, column, message):
    with pytest.raises(ParseError) as caught:
        parse(text, "f.qvr")
    assert str(caught.value).startswith(f"f.qvr:{line}:{column}: ")
    assert message in str(caught.value)
    shown, caret = caught.value.hint.split("\n")[:2]
    assert shown[caret.index("^") :][:1] == text.split("\n")[line - 1][column - 1 :][:1]
