import pytest

from logic.corpus import parse_form, read_corpus
from logic.corpus.alignment import Aligner
from logic.corpus.demo import demo_paths

DEMO = read_corpus(demo_paths()[0]).examples


def aligned(sentence, form, notation, training=DEMO):
    return Aligner(training, notation).align(parse_form(form, notation)._replace(sentence=sentence))


def tokens(alignment):
    return [place.token for place in alignment.places]


def phrases(aligner, alignment):
    """The text of each subtree that can be cut out, by its word."""
    cuts = zip(alignment.example.words[1:], aligner.spans(alignment).cuts[1:], strict=True)
    return {word: " ".join(alignment.tokens[cut.start : cut.stop]) for word, cut in cuts if cut}


def test_cogs_states_indices_and_a_name_is_its_nearest_occurrence():
    form = (
        "say . agent ( x _ 1 , Al ) AND say . ccomp ( x _ 1 , x _ 4 ) AND "
        "want . agent ( x _ 4 , Al ) AND want . xcomp ( x _ 4 , x _ 6 ) AND "
        "go . agent ( x _ 6 , Al )"
    )
    alignment = aligned("Al said that Al wanted to go .", form, "cogs", training=[])
    assert tokens(alignment) == [1, 0, 4, 3, 6, 3]
    assert [place.original for place in alignment.places] == [0, 1, 2, 3, 4, 3]


@pytest.mark.parametrize(
    ("sentence", "elk", "sleep", "expected"),
    [
        ("The St. Ives elk slept .", 3, 4, [4, 3]),
        ("The elk slept.", 1, 2, [2, 1]),
        ("The elk sleeps .", 21, 12, [2, 1]),
        ("The elk sleeps .", 2, 3, [2, 1]),
    ],
    ids=["full stop in a token", "attached full stop", "beyond the sentence", "counted from 1"],
)
def test_a_cogs_index_counts_only_if_it_is_its_word_s_token(sentence, elk, sleep, expected):
    form = f"* elk ( x _ {elk} ) ; sleep . agent ( x _ {sleep} , x _ {elk} )"
    assert tokens(aligned(sentence, form, "cogs")) == expected


def test_a_name_with_a_dependent_has_its_token():
    form = "nap . agent ( x _ 3 , Al ) AND Al . nmod . in ( Al , x _ 2 ) AND bed ( x _ 2 )"
    assert tokens(aligned("Al in bed napped", form, "cogs")) == [3, 0, 2]


def test_a_question_word_is_the_first_token_and_not_the_question_mark():
    alignment = aligned("What did Al see ?", "see ( agent = Al , theme = ? )", "cogs-varfree")
    assert tokens(alignment) == [3, 2, 0]


def test_a_gap_repeats_its_ancestor_and_a_second_mention_does_not():
    form = "give ( theme = cat ( nmod = see ( agent = Al , theme = cat ) ) , recipient = cat )"
    alignment = aligned("give a cat Al see to a cat", form, "cogs-varfree")
    assert tokens(alignment) == [0, 2, 4, 3, 2, 7]
    assert [place.is_gap for place in alignment.places] == [False] * 4 + [True, False]


def test_a_controlled_subject_copies_its_modifiers_too():
    cat = "cat ( nmod . on = mat )"
    form = f"want ( agent = {cat} , xcomp = nap ( agent = {cat} ) )"
    alignment = aligned("A cat on a mat wanted to nap .", form, "cogs-varfree")
    assert [place.original for place in alignment.places] == [0, 1, 2, 3, 1, 2]
    assert not any(place.is_gap for place in alignment.places)


def test_a_program_has_no_copies_but_its_variables_corefer():
    alignment = aligned("more than 1", "f(more(1), limit(1))", "functional")
    assert tokens(alignment) == [None, 0, 2, None, None]
    query = aligned("who", "ASK WHERE { ?x a ?y . ?y ns:b ?x }", "sparql")
    variables = [
        p.original for p, w in zip(query.places, query.example.words, strict=True) if w == "<var>"
    ]
    assert len(variables) == 4 and variables == variables[::-1] and len(set(variables)) == 2


def test_a_word_that_the_sentence_has_too_often_is_doubtful():
    alignment = aligned("New York city in new york?", "in('new york')", "functional")
    assert alignment.doubtful == {"new york"} and alignment.places[1].length == 2


def test_treebanks_and_top_state_their_tokens():
    rows = [("1-2", "seeya", "_"), ("1", "see", "0"), ("2", "ya", "3"), ("3", "all", "1")]
    form = "\n".join(f"{n}\t{text}\t_\tX\t_\t_\t{head}\tdep\t_\t_" for n, text, head in rows)
    assert tokens(aligned("", form, "conllu")) == [0, 2, 1]
    brackets = "(S (NP (-NONE- *)) (VP (V go) (ADV home)))"
    assert tokens(aligned("", brackets, "brackets")) == [None, None, None, None, 0, 1]
    top = aligned("", "[IN:CALL ring [SL:WHO [IN:KIN my [SL:KIND big sister ] ] ] now ]", "top")
    assert tokens(top) == [None, None, 2] and top.spelling(2) == ("big", "sister")
    assert Aligner([], "top").spans(top).owners == (0, 1, 2, 2, 0)


def test_an_article_goes_with_its_noun_and_that_with_the_verb_above():
    aligner = Aligner(DEMO, "cogs")
    reports = [row for row in aligner.training if "that" in row.tokens]
    assert len(reports) > 10
    for row in reports:
        assert not any(text.startswith("that") for text in phrases(aligner, row).values())
        for word, category in zip(row.example.words, row.example.categories, strict=True):
            if category == "noun":
                assert phrases(aligner, row)[word].split()[0].lower() in ("a", "an", "the")


def test_a_training_row_without_a_sentence_does_not_stop_the_others_being_cut():
    aligner = Aligner([*DEMO, DEMO[0]._replace(sentence="")], "cogs")
    assert phrases(aligner, aligner.training[0]) == {"heron": "The heron", "turnip": "the turnip"}


def test_without_a_sentence_every_word_is_silent():
    assert tokens(aligned("", "f(a, b)", "functional")) == [None] * 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        ("cogs/gen.tsv", "cogs-varfree/train.tsv", "cogs-varfree/gen.tsv"),
        ("slog/dev.tsv", "slog/dev-varfree.tsv", "slog/dev-varfree.tsv"),
    ],
    ids=["cogs", "slog"],
)
def test_the_learned_alignment_finds_the_published_indices(shared, files):
    indexed, train, test = (read_corpus(shared / "data" / name).examples for name in files)
    stating, learning = Aligner([], "cogs"), Aligner(train, "cogs-varfree")
    assert [learning.align(e).places for e in test] == [stating.align(e).places for e in indexed]
