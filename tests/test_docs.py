"""The examples in the README and the docs, run in the order of each page.

`python` blocks share one namespace. A `prolog` block that starts with "% NAME.lp" is saved under
that name. `console` blocks hold `$ ` commands, and `repl` blocks one session. Each line of output
that a page shows must be in the real output, with "..." standing for anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from logic import Study, demo_paths
from logic.cli.study_shell import StudyShell

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_output(shown, real):
    for line in filter(None, shown.splitlines()):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        assert re.search(pattern, " ".join(real.split())), f"{line!r} is not in:\n{real}"


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
    ):
        done = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        status = 2 if shown.startswith("error:") else int(command.endswith("# exit 1"))
        assert done.returncode == status, f"{command}\n{done.stdout}"
        check_output(shown, done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    namespace, shell = {}, None
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "prolog" and (name := re.match(r"% (\w+\.lp)", block)):
            Path(name[1]).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block)
        elif language == "repl":
            if start := re.match(r"\$ kanlog repl -c (\w+)", block):
                shell = StudyShell(Study(*demo_paths()).session(start[1]))
            pieces = re.split(r"^([\w ,+.]+> )(.*)\n", block, flags=re.MULTILINE)
            for prompt, entry, shown in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
                assert prompt == shell.prompt()
                shell.run(entry)
                check_output(shown, capsys.readouterr().out)
    for target, anchor in LINK.findall(BLOCK.sub("", text)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
