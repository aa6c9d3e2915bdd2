import os
import re
import signal

import pexpect
import psutil
import pytest

from logic import KanlogError, Study, demo_paths
from logic.cli.study_shell import StudyShell
from tests.running import KANLOG, kanlog


def test_piped_input_goes_on_after_an_error_and_says_so():
    lines = [
        "% a comment",
        "verdict(L,",
        "  g3)",
        "more all",
        "verdict(",
        "",
        "hard(L) :-",
        "  verdict(L, g3).",
        "N = #count { L : hard(L) }",
        "signature(P, S), P < 0",
        "help lan",
        "hlep",
        'seen(A, "pelcan")',
        "quit",
        "help",
    ]
    done = kanlog("repl", "-c", "last", input="\r\n".join(lines), status=2)
    assert "1 to 20 of 40 answers" in done.stdout
    assert "added [1] hard(L)" in done.stdout
    assert "\n40\n1 answer" in done.stdout
    assert "0 answers" in done.stdout
    assert "some word of this kind was seen at some address" in done.stdout
    assert "ask a query" not in done.stdout
    assert "<stdin>:5: syntax error" in done.stderr
    assert 'did you mean "pelican"?' in done.stderr
    assert "did you mean help?" in done.stderr


def test_inner_predicates_and_steps_are_shown_on_request():
    entries = "predicates {}\nwhy {} signature(0, S)\n"
    main, every = (kanlog("repl", input=entries.format(word, word)).stdout for word in ("", "all"))
    assert "verdict(Line, Verdict)" in main and "fingerprint" not in main
    assert "fingerprint(Piece, Sum)" in every and "─ fingerprint(0, " in every


def test_save_replaces_a_file_only_when_told_to(tmp_path):
    (tmp_path / "my.lp").write_text("mine")
    rule = "sigma(A, L) :- last(A, L).\n"
    assert "exists" in kanlog("repl", input=f"{rule}save my.lp", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "my.lp").read_text() == "mine"
    kanlog("repl", input=f"{rule}save ! my.lp", cwd=tmp_path)
    assert "last(A, L)" in (tmp_path / "my.lp").read_text()


def test_coverage_needs_test_examples():
    with Study(demo_paths()[0]) as study, pytest.raises(KanlogError, match="has no example"):
        StudyShell(study.session()).run("coverage")


def test_coverage_is_a_share_of_the_test_examples():
    done = kanlog("repl", "-c", "last", input="add verdict(999, admissible).\ncoverage")
    assert done.stdout.split()[-6:] == ["0.5000", "50", "0", "10", "40", "0"]


@pytest.fixture
def terminal(tmp_path):
    def start():
        settings = {"XDG_CONFIG_HOME": str(tmp_path), "HOME": str(tmp_path), "TERM": "xterm"}
        environment = {**os.environ, **settings, "PROMPT_TOOLKIT_NO_CPR": "1"}
        child = pexpect.spawn(KANLOG, ["repl", "-c", "last"], env=environment, encoding="utf-8")
        child.expect("last>")
        return child

    return start


def enter(child, keys, expected):
    child.send(keys)
    child.expect(expected)
    child.expect("last>")


@pytest.mark.slow
def test_a_real_terminal(terminal):
    child = terminal()
    child.send("unsupported_t\t")
    child.expect("emplate")
    child.send("(T), T < 0")
    child.expect(r"\x1b\[0;38;5;\d+")  # highlighting
    enter(child, "\r", "0 answers")
    enter(child, "hard(L) :-\rverdict(L, g3).\r", "no verdict changed")
    enter(child, "hard(\r\r", "syntax error")

    child.send("p(0). p(N + 1) :- p(N).\r")
    while not any(c.memory_info().rss > 120e6 for c in psutil.Process(child.pid).children()):
        assert child.expect([pexpect.TIMEOUT, "error"], timeout=0.05) == 0
    enter(child, "\x03", "the session is intact")
    enter(child, "hard(L)\r", "1 to 20 of 40 answers")
    child.send("\x04")
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0

    child = terminal()
    child.send("\x1b[A")  # the last entry of the last session
    child.expect("hard")
    child.kill(signal.SIGTERM)  # unlike Ctrl-C, it ends the session
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 143


def ask_and_leave(child):
    enter(child, "verdict(L, g3)\r", "40 answers")
    child.send("\x04")
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0


@pytest.mark.slow
def test_the_history_is_private_even_if_its_file_was_not(terminal, tmp_path):
    ask_and_leave(terminal())
    (history,) = tmp_path.rglob("history")
    assert history.stat().st_mode & 0o777 == 0o600
    history.chmod(0o664)
    ask_and_leave(terminal())
    assert history.stat().st_mode & 0o777 == 0o600
    assert "verdict(L, g3)" in history.read_text()

    history.unlink()
    history.mkdir()  # a history that cannot be written does not stop the session
    ask_and_leave(terminal())


def test_a_proof_cites_the_choice_that_offers_the_atom_and_its_conditions(tmp_path):
    rules = tmp_path / "choices.lp"
    rules.write_text(
        "{ p(1) }.\n{ p(X) : q(X) }.\nq(2).\nr :- p(2).\np(2) :- r.\n:- p(1).\n:- not p(2).\n"
    )
    proof = kanlog("repl", input=f"load {rules}\nwhy r\n").stdout
    cited = re.findall(r"(\S+) +\S*choices.lp:(\d)", proof.partition("changed")[2])
    assert cited == [("r", "4"), ("p(2)", "2"), ("q(2)", "3")]
