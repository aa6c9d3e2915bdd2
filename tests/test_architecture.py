import ast
import subprocess
import sys
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    ("logic.errors", "logic.files", "logic.presentation", "logic.gc_pause"),
    ("logic.corpus", "logic.solver"),
    ("logic.theory",),
    ("logic.analysis",),
    ("logic.search",),
    ("logic.study",),
    ("logic.console", "logic.html", "logic.figures"),
    ("logic.cli", "logic.__main__", "logic.__init__", "qvr_bridge"),
]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for package in ("logic", "qvr_bridge")
    for path in (ROOT / package).rglob("*.py")
}


def imports(path):
    """The modules that a file imports anywhere: in a function, or for type checkers alone."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (module_of(alias.name) for alias in node.names)
        if isinstance(node, ast.ImportFrom):
            yield from (module_of(f"{node.module}.{alias.name}") for alias in node.names)


def module_of(name):
    package = name.rpartition(".")[0]
    ours = name, f"{name}.__init__", package, f"{package}.__init__"
    return next((module for module in ours if module in FILES), name)


IMPORTS = {module: set(imports(path)) for module, path in FILES.items()}
EDGES = [(user, used) for user, every in IMPORTS.items() for used in every]


def layer(module):
    (number,) = (number for number, names in enumerate(LAYERS) if module.startswith(names))
    return number


def test_imports_run_one_way():
    ours = [edge for edge in EDGES if edge[1] in FILES]
    assert [(user, used) for user, used in ours if layer(used) > layer(user)] == []


@pytest.mark.parametrize(
    ("user", "unknown"),
    [
        ("logic.solver", "logic.corpus"),
        ("logic.corpus", "logic.solver"),
        ("logic", "qvr_bridge"),
        ("qvr_bridge", ("logic.cli", "logic.study", "logic.theory", "logic.analysis")),
    ],
)
def test_what_knows_nothing_of_what(user, unknown):
    assert [e for e in EDGES if e[0].startswith(user) and e[1].startswith(unknown)] == []


def test_no_imports_run_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= FILES.keys()


def test_a_folder_can_be_taken_in_at_a_glance():
    sizes = Counter(path.parent for path in FILES.values() if path.stem != "__init__")
    assert {folder.name for folder, size in sizes.items() if size > 20} <= {"commands", "notations"}


def type_names(path):
    """The classes and type aliases that a file defines, private or not."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        match node:
            case ast.ClassDef(name=name):
                yield name.lstrip("_")
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                is_type = name.lstrip("_")[:1].isupper() and not name.isupper()
                if is_type and "TypeVar" not in ast.unparse(node):
                    yield name.lstrip("_")


def test_a_type_name_has_one_meaning():
    uses = Counter(name for path in FILES.values() for name in type_names(path))
    assert [name for name, count in uses.items() if count > 1] == []


def test_every_package_is_installed_and_introduced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = {module.rpartition(".")[0] for module in FILES}
    assert set(project["tool"]["setuptools"]["packages"]) == {*packages, "logic.rules"}
    openings = {name: FILES[f"{name}.__init__"].read_text(encoding="utf-8") for name in packages}
    assert [name for name, text in openings.items() if not text.startswith('"""')] == []


@pytest.mark.parametrize(
    ("library", "home"), [("clingo", "logic.solver."), ("torch", "qvr_bridge.nn.")]
)
def test_a_heavy_library_has_one_home(library, home):
    users = {user for user, used in EDGES if used.split(".")[0] == library}
    assert users
    assert {user for user in users if not user.startswith(home)} == set()


def test_coverage_and_checking_load_nothing_heavy():
    script = """
import sys
from logic.cli.main import main
main(["coverage"], standalone_mode=False)
assert not {"rich", "lark", "prompt_toolkit", "pooch", "jinja2", "pyDatalog"} & sys.modules.keys()
assert "matplotlib" not in sys.modules
from qvr_bridge.cli.main import main as qvr
qvr(["check", "examples/qvr/calc.qvr"], standalone_mode=False)
assert not {"torch", "numpy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
