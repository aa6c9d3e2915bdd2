import sys

import pexpect

SCRIPT = """
from logic.console import status
from logic.console.output import note
status._QUIET_SECONDS = 0
with status.status("solving"):
    with status.progress("rows read:") as advance:
        advance(1234)
        input()
    note("two rows were skipped")
"""


def test_long_work_shows_on_a_terminal_and_makes_way_for_a_note():
    child = pexpect.spawn(sys.executable, ["-c", SCRIPT], encoding="utf-8")
    child.expect(r"\[\d+ s\] rows read: 1,234")
    child.sendline()
    child.expect("note: two rows were skipped")
    assert "rows read" not in child.read()


NESTED = """
from logic.console import status
status._QUIET_SECONDS = 0
with status.status("solving") as say:
    with status.status("reading"):
        pass
    with status.status("secret", shown=False):
        say("still solving")
        input()
"""


def test_the_outer_text_outlasts_an_inner_block_and_an_unshown_one():
    child = pexpect.spawn(sys.executable, ["-c", NESTED], encoding="utf-8")
    child.expect(r"\[\d+ s\] still solving")
    child.sendline()
    assert "secret" not in child.before + child.read()


SLOW_PREDICT = """
from logic import Study
from logic.cli.main import main
predict = Study.predict
Study.predict = lambda study: (input(), predict(study))[1]
main(["predict"])
"""


def test_the_status_line_is_gone_before_a_forecast_is_printed():
    child = pexpect.spawn(sys.executable, ["-c", SLOW_PREDICT], encoding="utf-8")
    child.expect(r"\[\d+ s\] solving")
    child.sendline()
    child.expect("Ease runs from 0 to 1")
    assert "solving" not in child.read()
