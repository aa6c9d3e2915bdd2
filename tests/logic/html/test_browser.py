"""The page, used as a reader would use it."""

import base64
import csv
import re
import shutil
import subprocess
import zlib
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from logic import Criteria, Study, demo_paths
from logic.corpus import Tree, parse_form
from tests.logic.html.awkward import AWKWARD, awkward_report

pytestmark = pytest.mark.slow

IN_BOTH_BROWSERS = pytest.mark.parametrize("program", ["chromium", "firefox-esr"])
DESKTOP, PHONE = 1280, 390
AT_BOTH_WIDTHS = pytest.mark.parametrize("width", [DESKTOP, PHONE])
OVERFLOW = "element => element.scrollWidth - element.clientWidth"
PIXELS_HIGH = """labels => labels.map(label => {
  const {a, b} = label.getScreenCTM?.() ?? {a: 1, b: 0};
  return parseFloat(getComputedStyle(label).fontSize) * Math.hypot(a, b);
})"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Two models, in files of one name. One writes "kettle" for "pelican". One has learned arg."""
    folder = tmp_path_factory.mktemp("private_folder")
    with Study(*demo_paths()) as study:
        examples, verdicts = study.test.examples, study.coverage("arg")["arg"].verdicts
        outputs = {
            "lstm": [example.form.replace("pelican", "kettle") for example in examples],
            "t5": [
                example.form if verdict == "admissible" else examples[0].form.replace("heron", "x")
                for example, verdict in zip(examples, verdicts, strict=True)
            ],
        }
        for name, lines in outputs.items():
            (folder / name).mkdir()
            (folder / name / "out.txt").write_text("\n".join(lines) + "\n")
        files = [folder / name / "out.txt" for name in outputs]
        return study.report(["id", "last", "last+parent"], models=files, examples=0)


def report_of(train, test, collapses="id", **options):
    with Study(train, test) as study:
        return study.report(collapses, examples=0, fit=False, **options)


def example(form, sentence="", type_=""):
    return parse_form(form)._replace(sentence=sentence or form, type=type_)


def address(page):
    return page.evaluate("location.hash.slice(1)")


def close_example(page):
    page.click("#close")
    page.wait_for_function("() => !location.hash.includes('line=')")


def pasted(page):
    """The clipboard's rows, pasted as a reader would."""
    expect(page.locator("#status")).to_contain_text("Copied")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    return list(csv.reader(page.input_value("textarea").splitlines(True), delimiter="\t"))


def saved(page, button):
    """The name and the text of the file that a button saves."""
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8-sig")


def differences(page):
    """The output's and the gold's side of each line of the first model that has any."""
    rows = page.locator("#panel .differences").first.locator("tbody tr").all()
    return [tuple(row.locator("td").all_inner_texts()) for row in rows]


def unfold_all(page):
    for summary in page.locator("main summary").all():
        summary.click()


# What the page says is true


def test_the_marks_follow_the_tree_and_not_the_text(visit, tmp_path):
    gold = "ASK { M0 :directs ?film . M1 :edits ?film . M2 :likes M0 }"
    (corpus := tmp_path / "queries.tsv").write_text(f"one\t{gold}\ntwo\t{gold}\n")
    output = "ASK { M2 :likes M0 . M1 :edits ?x . M0 :writes ?x }"
    page = visit(report_of(corpus, corpus, against=[output, gold]), "line=1")
    assert differences(page) == [("M0 :writes ?film", "M0 :directs ?film")]
    assert page.locator("#panel :is(del, ins)").all_inner_texts() == [":writes", ":directs"]
    page.click("#next")
    assert "right" in page.inner_text(".answer") and page.locator("del, ins").count() == 0


def test_a_parse_shows_only_what_is_graded(visit, tmp_path):
    rows = "1 the the DET _ _ 2 det _ _\n2 cats cat NOUN _ Number=Plur 0 root _ _\n\n"
    gold = "# text = the cats\n" + rows.replace(" ", "\t")
    (tmp_path / "gold.conllu").write_text(gold)
    (tmp_path / "out.conllu").write_text(gold.replace("det", "amod").replace("NOUN", "VERB"))
    page = visit(report_of(*[tmp_path / "gold.conllu"] * 2, against=tmp_path / "out.conllu"))
    page.click("#list button")
    assert differences(page) == [("1 the amod of 2 cats", "1 the det of 2 cats")]
    assert not re.search("#|VERB|NOUN|Plur", page.text_content("#panel .outcome"))


def test_a_class_is_not_passed_off_as_an_address(visit):
    """Training has the class `b` with a child `c`, but not the address `a.b`."""
    family = ("b", Tree("y", [("c", Tree("z"))]))
    train = [Tree("x", [family])]
    train += [Tree("x", [("d", Tree("x", [("a", Tree("x", [("b", Tree("y"))]))]))])] * 2
    train += [Tree("x", [("a", Tree("x"))])] * 2
    test = [Tree("x", [("a", Tree("x", [family]))]).example()]
    report = report_of([t.example() for t in train], test, "last", criteria=Criteria("local"))
    text = visit(report, "line=1").inner_text("#panel .G2")
    assert "Training has the class b with the children {c}, once" in text and "a.b" not in text


def test_no_folder_path_is_in_the_page(visit, demo):
    page = visit(demo)
    assert page.locator(".models h3").all_inner_texts() == ["lstm/out.txt", "t5/out.txt"]
    data = zlib.decompress(base64.b64decode(page.text_content("#data"))).decode()
    assert "lstm/out.txt" in data and "private_folder" not in page.content() + data


def test_the_finding_has_only_supported_gains_and_the_largest_first(visit, demo):
    gains = {each["identification"]: each["gain"] for each in demo.fits["t5/out.txt"].records()}
    assert gains["forget all but the last label"] > gains["merge agent and theme"] > 0.1
    sentence = visit(demo).locator(".finding .sentence").last.inner_text()
    assert re.match("The model t5/out.txt generalizes over depth.*; treats agent and t", sentence)


def test_one_failure_in_a_thousand_and_a_search_for_whole_words(visit):
    test = [example("f(a)", "the pirate was grateful")] * 998
    test += [example("f(a)", "猫が寝た"), example("f(b)", "a Rat ran")]
    page = visit(report_of([example("f(a)")], test))
    assert page.inner_text(".heat td").split() == ["99.9%", "1", "stops", "at", "G3"]
    page.click(".heat a")
    assert page.inner_text("#found") == "1,000 examples, of which 1 stops at a gate"
    assert page.inner_text("#list button") == "a Rat ran"
    for query, count in {"rat": "1 ", "pir": "No ", "pir*": "998 ", "寝": "1 "}.items():
        page.fill("[name=q]", query)
        assert page.inner_text("#found").startswith(count)


# A view can be sent


def on_screen(page):
    fields = page.locator("#filters [name]").evaluate_all("all => all.map(each => each.value)")
    panel = page.is_visible("#panel") and page.inner_text("#panel")
    return fields, page.inner_text("#list"), panel, page.locator("main details[open]").count()


@IN_BOTH_BROWSERS
def test_reloading_or_sending_the_address_gives_what_is_on_screen(visit, demo):
    page = visit(demo)
    page.click("#audit summary")
    page.click(".heat tbody a")
    page.select_option("[name=type]", "")  # the cell must not stay in the address
    page.select_option("[name=collapse]", label="last")
    page.fill("[name=q]", "a")
    page.click("#examples .show-more")
    page.click("#list button >> nth=30")
    page.click("#next")
    page.click("#panel .choices button >> nth=2")
    before = on_screen(page)
    assert "under last+parent" in before[2] and before[3] == 1 and "type=" not in address(page)
    assert on_screen(visit(demo, address(page))) == before
    page.reload()
    page.wait_for_selector(".ready")
    assert on_screen(page) == before

    close_example(page)
    page.click("nav a:text('Cost')")
    sent = visit(demo, address(page))
    expect(sent.locator("#cost h2")).to_be_in_viewport()
    assert on_screen(sent) == on_screen(page) and sent.input_value("[name=q]") == "a"


@IN_BOTH_BROWSERS
def test_back_closes_an_example_and_returns_to_the_list_as_it_was(visit, demo):
    page = visit(demo)
    page.click("#collapses a >> nth=1")
    page.select_option("[name=verdict]", "stopped")
    page.click("#examples .show-more")
    row = page.locator("#list button").nth(60)
    row.scroll_into_view_if_needed()
    before = on_screen(page), row.bounding_box()
    row.click()
    page.click("#next")
    page.evaluate("history.back()")
    expect(page.locator("#panel")).to_be_hidden()
    assert (on_screen(page), row.bounding_box()) == before
    expect(row).to_be_focused()
    page.evaluate("history.forward()")
    expect(page.locator("#panel")).to_be_visible()
    close_example(page)  # closing leaves no step behind, so Back now undoes the link
    page.evaluate("history.back()")
    expect(page.locator("[name=verdict]")).to_have_value("")
    expect(page.locator("#collapses a").nth(1)).to_be_in_viewport()

    sent = visit(demo, "q=pelican&line=7")
    assert sent.inner_text("#panel-title").startswith("Line 7")
    sent.evaluate("history.back()")
    expect(sent.locator("#panel")).to_be_hidden()
    expect(sent.locator("[name=q]")).to_be_in_viewport()
    assert sent.input_value("[name=q]") == "pelican"


def test_a_damaged_address_shows_the_whole_list(visit, demo):
    page = visit(demo, "type=99&collapse=x&line=0&shown=-3&result=7-wrong&opening=length")
    assert page.inner_text("#found").startswith("100 examples") and page.is_hidden("#panel")


# The answer comes first


@AT_BOTH_WIDTHS
def test_an_example_opens_with_its_verdict_its_reason_and_each_result(visit, demo, width):
    page = visit(demo, "collapse=1&line=7", width)
    answer = ["stops at G3 under last", "lstm/out.txt wrong", "t5/out.txt right"]
    assert page.locator(".answer li").all_inner_texts() == answer
    assert "Training never has pelican in the class agent" in page.inner_text(".why")
    for part in ".answer", ".why":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    parts = ".answer", ".why", ".outcome", ".tree", ".passes"
    tops = [page.locator(f"#panel {part}").first.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops) and page.locator("#panel").evaluate(OVERFLOW) == 0
    assert set(page.locator("#panel del").all_inner_texts()) == {"kettle"}


def test_a_cell_says_once_what_its_failures_share(visit, demo):
    page = visit(demo)
    page.click(".heat tbody tr:has-text('object_to_subject') a >> nth=1")
    assert page.inner_text("#list-cause").startswith(
        "All 10 failures under last share a cause, at G3 · Pairs: the word “pelican”."
    )
    page.click("#list-cause a")
    assert "pelican" in page.inner_text("#panel .why")


def test_models_stand_side_by_side_with_the_examples_on_which_they_differ(visit, demo):
    page = visit(demo)
    one, other = ([outcome.right for outcome in model.outcomes] for model in demo.models)
    lines = {str(line) for line in range(1, 101) if one[line - 1] != other[line - 1]}
    assert len({each.bounding_box()["y"] for each in page.locator(".models h3").all()}) == 1
    assert page.locator("#side-by-side tbody tr").count() == 2
    page.click(f"#side-by-side a:text('{len(lines)} examples')")
    page.click("#examples .show-all")
    assert set(page.locator("#list td.line").all_inner_texts()) == lines


def test_a_row_of_the_audit_opens_its_example_beside_the_training_row(visit, tmp_path):
    files = {
        "first.tsv": "one\tf(a)\ntwo\tf(b)\n",
        "second.tsv": "three\tg(a)\nfour\tg(b)\n",
        "test.tsv": "five\tf(c)\na paraphrase\tg(b)\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    *train, test = (tmp_path / name for name in files)
    page = visit(report_of(train, test))
    page.click("#audit summary")
    page.click("#audit td a")
    assert page.locator(".beside .line").all_inner_texts() == ["Test line 2", "second.tsv, line 2"]
    assert page.locator(".beside blockquote").all_inner_texts() == ["a paraphrase", "four"]
    close_example(page)
    expect(page.locator("#audit td a").first).to_be_in_viewport()


def test_a_new_order_of_words_is_marked_in_the_sentence(visit):
    def row(sentence, cat, table, verb):
        form = (
            f"* cat ( x _ {cat} ) ; * mat ( x _ {table} ) ; cat . nmod . on ( x _ {cat} , "
            f"x _ {table} ) AND see . theme ( x _ {verb} , x _ {cat} )"
        )
        return [example(form, sentence)]

    train, test = (
        row("See the cat on the mat .", 2, 5, 0),
        row("The cat on the mat was seen .", 1, 4, 6),
    )
    page = visit(report_of(train, test, "last+across"), "line=1")
    assert page.locator("#panel .sentence mark").all_inner_texts() == ["cat", "mat", "seen"]
    assert page.inner_text("#panel .sentence") == "The cat on the mat was seen ."
    assert "across compound" in page.inner_text(".why.G4")


# Taking things away


def test_every_table_exports_its_figures_as_numbers_under_its_own_name(visit, demo):
    page = visit(demo)
    unfold_all(page)
    names = []
    for listing in page.locator(".listing").all():
        name, text = saved(page, listing.locator("[data-download]"))
        names.append(name)
        left = listing.locator("th:not(.number)").count()
        header, *rows = csv.reader(text.splitlines())
        assert all(re.fullmatch(r"(-?[\d.]+)?", cell) for row in rows for cell in row[left:]), name
        assert name != "coverage-against-cost.csv" or header[1] == "coverage"
        page.wait_for_timeout(110)  # Chromium allows ten downloads a second
    assert len(set(names)) == len(names) and "coverage-against-cost.csv" in names
    assert {"lstm-out-txt-accuracy-by-type.csv", "t5-out-txt-accuracy-by-type.csv"} <= set(names)


def test_the_examples_are_saved_with_output_and_gold(visit, demo):
    page = visit(demo, "q=7")
    name, text = saved(page, page.locator("#examples [data-download]"))
    (row,) = csv.DictReader(text.splitlines())
    assert name == "lstm-out-txt-t5-out-txt-examples.csv" and row["lstm/out.txt"] == "wrong"
    assert row["gold"] == row["t5/out.txt output"] == demo.coverage.examples[6].form
    assert row["lstm/out.txt output"] == row["gold"].replace("pelican", "kettle")


def test_each_chart_saves_as_an_svg_that_stands_alone(visit, demo):
    page = visit(demo, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 22, 23)")
    charts = dict(saved(page, button) for button in page.locator("[data-chart]").all())
    assert list(charts) == ["verdicts.svg", "heat-map.svg", "cost.svg"]
    for svg in charts.values():
        assert "last+parent" in ElementTree.fromstring(svg).itertext() and "var(" not in svg


def test_print_drops_no_row(visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH")
    test = [example(f"f(w{n}w)", f"s{n}s", f"t{n % 30}t") for n in range(150)]
    report = report_of([example("f(a)")], test, against=[n % 7 == 0 for n in range(150)])
    page = visit(report, "line=1")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    examples, audit = text.split("Every test example")[1].split("Audit of the split")
    assert all(f"s{n}s" in examples and f"w{n}w" in audit for n in range(150))
    assert all(f"t{n}t" in text.split("Accuracy by type")[1] for n in range(30))
    ends = {sheet.strip().splitlines()[-1].strip() for sheet in text.split("\f") if sheet.strip()}
    assert ends.isdisjoint(page.locator("main :is(h2, h3, h4, summary)").all_text_contents())
    assert "Previous" not in text and "First 20" not in text
    assert page.locator("#list tbody tr").count() == 20 and not page.is_visible("#audit table")


def test_print_gives_every_row_of_a_long_list(visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH")
    test = [example(f"f(w{n}w)", f"s{n}s") for n in range(1100)]
    page = visit(report_of([example("f(a)")], test))
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    examples, audit = text.split("Every test example")[1].split("Audit of the split")
    assert all(f"s{n}s" in examples and f"w{n}w" in audit for n in range(1100))
    assert page.locator("#list tbody tr").count() == 20


def test_a_very_long_list_prints_whole_only_when_it_is_shown_whole(visit):
    test = [example("f(a)", f"s{n}s") for n in range(2001)]
    page = visit(report_of([example("f(a)")], test))
    rows, more = page.locator("#list tbody tr"), page.locator("#list + .more")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert rows.count() == 20
    assert "First 20 of 2,001. To print them all, select Show all" in more.inner_text()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert "print" not in more.inner_text()
    more.locator(".show-all").click()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert rows.count() == 2001 and more.is_hidden()


# Words and small screens


def test_each_gate_has_one_name(visit, demo):
    page = visit(demo, "collapse=2&line=7")
    text = page.locator("dt, .gate b, .why h3, [name=verdict] option").all_text_contents()
    names = {found.groups() for line in text if (found := re.search(r"(G\d)\W+(.+)", line))}
    assert sorted(gate for gate, _ in names) == ["G1", "G2", "G3", "G4"]


def test_a_numbered_label_is_shown_with_its_parent(visit):
    page = visit(report_of([example("turn(a, left)")], [example("turn(a, right)")]), "line=1")
    assert "right at the address 2 (here, argument 2 of turn)" in page.inner_text(".why")
    assert "A label that is a number" in page.inner_text("#start")


def test_on_a_phone_the_figures_show_and_the_labels_can_be_read(visit, demo):
    page = visit(demo, width=PHONE)
    unfold_all(page)
    assert page.locator("html").evaluate(OVERFLOW) == 0
    table = page.locator("details:has(summary:text('Accuracy by type'))").first
    accuracy = table.locator("tbody td").nth(3).bounding_box()
    assert accuracy["x"] + accuracy["width"] < PHONE
    labels = page.locator(".chart text:visible, .heat :is(a, code, small):visible")
    sizes = labels.evaluate_all(PIXELS_HIGH)
    assert len(sizes) > 50 and min(sizes) >= 10.5


@AT_BOTH_WIDTHS
def test_a_double_click_opens_an_example_and_leaves_it_open(visit, demo, width):
    page = visit(demo, "examples", width)
    line = page.inner_text("#list td.line")
    page.dblclick("#list td.line")
    page.wait_for_timeout(200)
    assert page.is_visible("#panel") and address(page).endswith(f"line={line}")


# The mouse, the keyboard, and no scripts


@IN_BOTH_BROWSERS
def test_by_mouse(visit, demo):
    page = visit(demo)
    page.click(".heat tbody tr:has-text('control_in_clause') a >> nth=1")
    expect(page.locator("#found")).to_have_text("10 examples")
    page.click("#list button")
    assert "Training never has the signature" in page.inner_text("#panel .why.G2")
    assert page.locator("#panel .tree mark.G2").count() > 0
    close_example(page)

    page.click("#filters [type=reset]")
    page.select_option("[name=collapse]", label="last+parent")
    page.select_option("[name=verdict]", "G4")
    assert page.inner_text("#found") == f"{demo.coverage['last+parent'].G4} examples"
    page.click("#list button")
    assert page.locator("#panel .tree mark.G4").count() > 1
    close_example(page)

    page.click("#types [data-copy]")
    header, *rows = pasted(page)
    assert header[:4] == ["type", "examples", "id", "last"] and header[5].endswith("accuracy")
    assert len(rows) == 11 and rows[-1][:4] == ["all", "100", "0.1", "0.5"]


@pytest.mark.parametrize(("program", "width"), [("chromium", PHONE), ("firefox-esr", DESKTOP)])
def test_by_keyboard_with_awkward_text(visit, width):
    page = visit(awkward_report(), width=width)
    press = page.keyboard.press
    assert page.locator("html").evaluate(OVERFLOW) == 0
    page.focus(".heat a")
    for key in "ArrowDown", "Enter":
        press(key)
    expect(page.locator("#found")).to_contain_text("2 examples")
    press("Tab")
    page.keyboard.type("cafe")
    assert page.inner_text("#found") == "1 example"
    press("Enter")
    assert AWKWARD.replace("\x1b", "\\x1b") in page.inner_text("#panel .tree")
    assert page.locator("#panel").evaluate(OVERFLOW) == 0 and page.locator("img").count() == 0
    for key in ["Shift+Tab"] * 2 + ["Tab"] * 5:
        press(key)
        assert page.evaluate("!!document.activeElement.closest('#panel')")
    press("Escape")
    page.wait_for_function("() => !location.hash.includes('line=')")
    expect(page.locator("[name=q]")).to_be_focused()
    page.press("#examples [data-copy]", "Enter")
    row = pasted(page)[1]
    assert row[:2] == ["2", "Café, שלום\tand\nmore"] and row[2].startswith("'=</style>")

    page.click("#filters [type=reset]")
    page.fill("[name=q]", "3")
    press("Enter")
    box = page.locator("#panel .tree mark >> nth=-1").bounding_box()
    assert page.locator("#panel .tree li").count() == 61 and box["x"] + box["width"] < width


def test_without_scripts_the_tables_show(visit, demo):
    page = visit(demo, java_script_enabled=False)
    assert "10 stop at G2" in page.inner_text(".heat") and page.is_visible(".results >> nth=0")
    assert page.is_visible("#cost td >> nth=0") and not page.is_visible("#filters")


# Real corpora


def test_all_of_scans_failures_share_one_cause(visit, shared):
    files = [shared / f"data/scan/tasks_{s}_template_around_right.txt" for s in ("train", "test")]
    page = visit(report_of(*files, ["id", "last+parent+sibling"]))
    assert re.match("All 4,476 failures .* “around” over “right”", page.inner_text("#page-cause"))
    expect(page.locator("#page-cause")).to_be_in_viewport()


def test_welsh_training_has_the_class_and_not_the_address(visit, shared):
    files = [shared / f"data/ud-welsh/{name}.conllu" for name in ("train", "test")]
    page = visit(report_of(*files, "last", criteria=Criteria("local")), "line=8195")
    assert re.search(r"Training has the class \w+ with", page.inner_text("#panel .G2"))


@pytest.mark.parametrize(
    ("output", "reason"),
    [("f(a", "is malformed: "), ("f(" * 300 + "a" + ")" * 300, "is too large to read.*limit")],
    ids=["malformed", "deep"],
)
def test_an_output_that_was_not_compared_says_why(visit, output, reason):
    test = [example("f(a)", "one"), example("f(b)", "two")]
    page = visit(report_of([example("f(c)")], test, against=["f(a)", output]), "line=2")
    expect(page.locator("dialog .outcome")).to_contain_text(re.compile(reason))
    expect(page.locator("dialog .outcome pre").first).to_be_visible()


def test_mberts_wrong_triple_is_marked_on_line_3(visit, shared):
    train, test, model = (shared / f"data/mcwq/mcd1-{n}.txt" for n in ("dev", "test", "mbert"))
    page = visit(report_of(train, test, against=model), "line=3")
    gold, output = (f.read_text(encoding="utf-8").splitlines()[2] for f in (test, model))
    extra = [ours for ours, _ in differences(page) if ours != "(missing)"]
    assert extra and all(triple in output and triple not in gold for triple in extra)


def test_the_page_of_cogs_is_small_enough_to_send(visit, written, cogs_files):
    report = report_of(*cogs_files, None)
    assert written(report).stat().st_size < 2_000_000
    assert visit(report).inner_text("#found").startswith("21,000 examples")
