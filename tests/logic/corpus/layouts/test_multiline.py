"""Where a record that spans lines ends, even a bad one."""

import random

import pytest

from logic.corpus import NewRow, ReadOptions, read_corpus
from logic.errors import CorpusError
from tests.logic.corpus.samples import AMR, CONLLU

TREE = "( (S\n  (NP (NNS Owls) (NNS hoots))\n  (VP (VBP fly))\n  (. .)))\n"
PLUS = (
    "# global.columns = ID LEMMA HEAD DEPREL PARSEME:MWE\n"
    "# text = Otters swim\n1\totter\t2\tnsubj\t*\n2\tswim\t0\troot\t1:VID\n\n"
    "# text = Owls hoot\n1\towl\t2\tnsubj\t*\n2\thoot\t0\troot\t2:VID\n\n"
)


def read(save, content):
    corpus = read_corpus(save(content), ReadOptions(skip_bad=True))
    return corpus.examples, [row.line for row in corpus.inventory.skipped]


def test_a_tree_ends_where_its_brackets_balance(save):
    (expected,), _ = read(save, TREE)
    rng = random.Random(0)
    for _ in range(100):
        lines = (TREE * 3).splitlines()
        gaps = ["\n", "\n", "\n\n", "\n  \n"]
        text = "".join(rng.choice([line, line.strip()]) + rng.choice(gaps) for line in lines)
        examples, skipped = read(save, text)
        assert ([e.words for e in examples], skipped) == ([expected.words] * 3, []), text


@pytest.mark.parametrize("indent", ["  ", ""])
@pytest.mark.parametrize("bad", [TREE[:-2] + "\n", TREE[:-1] + ")\n", TREE[: TREE.index("  (. ")]])
def test_a_bad_tree_leaves_no_remains(save, bad, indent):
    for trees, line in ([bad, TREE, TREE], 1), ([TREE, bad, TREE], 5), ([TREE, TREE, bad], 9):
        examples, skipped = read(save, "".join(trees).replace("  ", indent))
        assert ([len(e.words) for e in examples], skipped) == ([7, 7], [line])


def test_forms_on_single_lines_stay_apart(save):
    examples, skipped = read(save, "(f a\n(g b)\n(h c)\n(f d)\n(g e\n(f e))\n")
    assert ([e.line for e in examples], skipped) == ([2, 3, 4], [1, 5, 6])


def test_brackets_in_a_string_do_not_count(save):
    examples, skipped = read(save, '(s / smile\n  :value ":-))"\n\n  :op1 "(")\n\n(b / barn)\n')
    assert ([e.words for e in examples], skipped) == ([("smile", ":-))", "("), ("barn",)], [])


def test_a_sentence_without_a_graph_is_a_bad_row(save):
    examples, skipped = read(save, "# ::snt Failed\n\n" + AMR.replace(" .\n", " std :: x\n\n"))
    assert (examples[0].sentence, skipped) == ("The lynx refuses to yawn std :: x", [1])


def test_notes_may_be_indented(save):
    corpus = read_corpus(save("  # ::snt I go\n\t# ::type easy\n  (g / go :ARG0 (i / i))\n" * 2))
    assert [(e.sentence, e.type) for e in corpus.examples] == [("I go", "easy")] * 2
    new = NewRow(4, "I run", "(r / run :ARG0 (i / i))")
    assert corpus.rows_text([new]) == f"# ::snt I run\n# ::type easy\n{new.form}\n"


@pytest.mark.parametrize(
    ("comment", "sentence"),
    [("::snt ::id 3", ""), ("::snt   ::id 3", ""), ("::type ::snt I go", "I go")],
)
def test_an_empty_note_does_not_take_the_next_key(save, comment, sentence):
    (example,), _ = read(save, f"# {comment}\n(g / go :ARG0 (i / i))\n")
    assert (example.sentence, example.type) == (sentence, "")


def test_a_sentence_cut_by_a_blank_line_leaves_no_remains(save):
    examples, skipped = read(save, CONLLU.replace("3\tlynxes", "\n3\tlynxes"))
    assert (len(examples), len(skipped)) == (1, 1)


def test_conllu_plus(save):
    corpus = read_corpus(save(PLUS))
    first, second = corpus.examples
    assert list(first.positions()) == [("", "swim"), ("nsubj", "otter")]
    assert corpus.rows_text([1, 6]) == PLUS
    new = NewRow(6, "Bats hoot", second.form.replace("owl", "bat"))
    assert corpus.rows_text([new]) == (
        "# global.columns = ID LEMMA HEAD DEPREL PARSEME:MWE\n"
        "# text = Bats hoot\n1\tbat\t2\tnsubj\t*\n2\thoot\t0\troot\t2:VID\n\n"
    )
    with pytest.raises(CorpusError, match=":6: expected 5 columns"):
        read_corpus(save(PLUS.replace("\t2:VID", "")))


def test_a_treebank_from_a_spreadsheet(save):
    token = '1\t"""a"""\t_\tX\t_\t"Case=Acc,Dat"\t0\troot\t_\t_\n2\tb\t_\tX\t_\t_\t1\tdep\t_\t_\n'
    (example,), _ = read(save, '"# text = ""a"" b"' + "\t" * 9 + "\n" + token)
    assert (example.sentence, example.words) == ('"a" b', ('"a"', "b"))
    assert example.attributes[0] == (("Case", "Acc,Dat"),)
    assert read(save, token)[0][0].words[0] == '"""a"""'
