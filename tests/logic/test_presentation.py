import csv
import io
import json
import unicodedata

from logic.presentation import Table, json_text, share

TEXTS = ["a_b & 50% #1 $x$ {y} ~ ^ \\end", "[1] <b>|*c*|</b> _d_", "=1+1", "two\nlines"]
TABLE = Table("Title <i>", ["type", "n"], [[text, -1200] for text in TEXTS])


def test_markdown():
    assert TABLE.markdown().splitlines()[4:] == [
        r"| a_b \& 50% #1 \$x\$ {y} \~ ^ \\end | -1,200 |",
        r"| \[1\] \<b\>\|\*c\*\|\</b\> \_d\_ | -1,200 |",
        "| =1+1 | -1,200 |",
        "| two lines | -1,200 |",
    ]


def test_latex():
    first, second = TABLE.latex().splitlines()[5:7]
    assert first == (
        r"a\_b \& 50\% \#1 \$x\$ \{y\} \textasciitilde{} \textasciicircum{} \textbackslash{}end"
        r" & -1,200 \\"
    )
    assert second.startswith(r"{[}1{]} \textless{}b\textgreater{}\textbar{}")


def test_csv_keeps_numbers_and_disarms_formulas():
    rows = list(csv.reader(io.StringIO(TABLE.csv())))
    assert rows[1:] == [[text, "-1200"] for text in (*TEXTS[:2], "'=1+1", TEXTS[3])]


def test_csv_gives_each_figure_a_column_of_numbers():
    rows = [["+0.5", "+0.1183", "0.812 of 8,079", "-0.020 (-0.031 to +0.004)"], ["x", *"–––"]]
    assert Table("", ["word", "gain", "G3", "AUC"], rows).csv().splitlines() == [
        "word,gain,G3,G3: total,AUC,AUC: low,AUC: high",
        "'+0.5,0.1183,0.812,8079,-0.02,-0.031,0.004",
        "x,,,,,,",
    ]


def test_html():
    page = TABLE._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [share(x, 3) for x in (0, 1e-5, 0.99999, 1)] == ["0.000", "0.001", "0.999", "1.000"]


def test_terminal_escapes_stay_visible_text():
    escapes = "\x1b]0;hi\x07\x9b2Jé"
    table = Table(escapes, [escapes], [[escapes]])
    for text in table.markdown(), table.latex(), table.csv(), table.html(), json_text(escapes):
        assert text.replace("\n", "").isprintable() and "1b" in text and "2Jé" in text
    assert json.loads(json_text(escapes)) == escapes


def test_every_control_character_is_written_out():
    for character in map(chr, range(256)):
        if unicodedata.category(character) != "Cc":
            continue
        cell = f"a{character}b"
        table = Table(cell, [cell], [[cell]])
        for text in table.markdown(), table.latex(), table.html(), json_text(cell):
            assert text.replace("\n", "").isprintable()
        assert json.loads(json_text(cell)) == cell
