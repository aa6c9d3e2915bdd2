"""Finding collapse files, and fitting their rules to the contract in docs/collapses.md.

A *collapse* says what counts as the same. It is one or more clingo files, joined as in `arg+tau`. A
file may derive sigma(Address, Class), which merges addresses (paths of labels in a tree); tau(Word,
Kind), which merges words; and compound(Site, Term), which names a combination of words that
training must have. A *site* is where such a combination is found: see sites/.

`find` gives the text of each file, the caller parses it, and `link` checks and joins the results.
To keep files apart, `link` renames what they derive. sigma and tau become collapse_sigma and
collapse_tau, from which rules/collapse.lp makes total maps. Every other predicate becomes private:
its `scope` is set to the file's name.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from logic.errors import RuleError, did_you_mean
from logic.files import StrPath
from logic.solver.library import read_rules, rule_path
from logic.solver.parse import check_defined
from logic.solver.program import Program
from logic.solver.statement import Predicate, RuleFile, Statement, copy_rule, render
from logic.solver.terms import quote
from logic.theory.sites import NODE_FACTS, SITES

#: Collapses that are too coarse on purpose. Every output marks them.
CONTROLS = frozenset({"role"})

SIGMA, TAU = Predicate("sigma", 2), Predicate("tau", 2)
#: What a collapse file derives, and the name under which the other rules know it.
EXPORTS = {SIGMA: Predicate("collapse_sigma", 2), TAU: Predicate("collapse_tau", 2)}
COMPOUND = Predicate("compound", 2)
#: What a file that reads nodes may also derive, so that explanations point at more words.
INVOLVES = Predicate("involves", 3)
#: What a collapse file may read. The rules for compounds may also read sites, sigma and tau.
READABLE = frozenset(
    Predicate(name, arity)
    for arity, names in {
        1: ("address", "root", "train_address", "word"),
        2: ("path", "last", "subtype", "depth", "prefix"),
        3: ("child", "attr"),
    }.items()
    for name in names
)
#: All that a file may read without defining it.
GIVEN = frozenset({*READABLE, *SITES, *EXPORTS})


class CollapseText(NamedTuple):
    """The rules of a collapse, with the name that errors and results give them."""

    name: str
    text: str

    @property
    def summary(self) -> str:
        """The comment at the top."""
        comment = takewhile(lambda line: line.startswith("%"), self.text.splitlines())
        return " ".join(line.lstrip("% ") for line in comment)


#: A shipped collapse's name, a file, several of these joined by "+", or the rules themselves.
CollapseSpec = StrPath | CollapseText


class Collapse(NamedTuple):
    """A collapse whose private predicates cannot meet any other file's."""

    name: str
    statements: tuple[Statement, ...]
    files: tuple[RuleFile, ...]

    @property
    def address_files(self) -> list[RuleFile]:
        """The file that derives sigma, if there is one."""
        return [file for file in self.files if SIGMA in file.defines]

    @property
    def compound_files(self) -> list[RuleFile]:
        return list(filter(derives_compounds, self.files))

    @property
    def control(self) -> bool:
        return any(file.name == f"rules/collapses/{c}.lp" for file in self.files for c in CONTROLS)


def available() -> dict[str, Path]:
    """The collapses and compounds that can be called by name."""
    folders = map(rule_path, ("collapses", "compounds"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.lp"))}


def derives_compounds(file: RuleFile) -> bool:
    """A file that reads no site may have a compound/2 of its own, as UD has such a label."""
    return COMPOUND in _heads(file) and bool(_given_to(file).intersection(SITES))


def spec_name(spec: CollapseSpec) -> str:
    return spec.name if isinstance(spec, CollapseText) else os.fspath(spec)


def split(spec: CollapseSpec) -> tuple[CollapseSpec, ...]:
    """The parts of x+y. A file's own name may hold a "+"."""
    if isinstance(spec, CollapseText):
        return (spec,)
    parts: list[str] = []
    pieces = os.fspath(spec).split("+")
    while pieces:  # take the longest run of pieces that names something
        for end in range(len(pieces), 0, -1):
            part = "+".join(pieces[:end]).strip()
            if _shipped_file(part) or (os.path.exists(part) and not os.path.isdir(part)):
                break
        else:
            hint = did_you_mean(part, [*available(), *map(str, Path().glob("*.lp"))])
            raise RuleError(
                f"no collapse or rule file is called {part!r}",
                hint=hint or f"give a .lp file or one of: {', '.join(available())}",
            )
        parts.append(part)
        del pieces[:end]
    return tuple(parts)


def find(spec: CollapseSpec) -> list[CollapseText]:
    """The text of each part of a collapse."""

    def read(part: CollapseSpec) -> CollapseText:
        if isinstance(part, CollapseText):
            return part
        if path := _shipped_file(part):
            return CollapseText(f"rules/{path.parent.name}/{path.name}", read_rules(path))
        return CollapseText(os.fspath(part), read_rules(part))

    return list(map(read, split(spec)))


def files_of(specs: Iterable[CollapseSpec]) -> list[Path]:
    """The files behind some collapses, which no output may overwrite."""
    parts = (part for spec in specs for part in split(spec) if not isinstance(part, CollapseText))
    return [_shipped_file(part) or Path(part) for part in parts]


def link(name: str, files: Sequence[RuleFile]) -> Collapse:
    """Check parsed files against the contract, and join them."""
    statements = tuple(statement for file in files for statement in _fitted(file))
    for export, axis in ((SIGMA, "addresses"), (TAU, "words")):
        owners = [file.name for file in files if export in _heads(file)]
        if len(owners) > 1:
            raise RuleError(
                f"{name} joins two collapses of {axis}: {owners[0]} and {owners[1]}",
                hint="x+y takes one file that derives sigma and one that derives tau",
            )
    return Collapse(name, statements, tuple(files))


def _shipped_file(name: StrPath) -> Path | None:
    """The shipped file with this name, in any letter case."""
    wanted = os.fspath(name).casefold()
    return next((path for each, path in available().items() if each.casefold() == wanted), None)


def _heads(file: RuleFile) -> set[Predicate]:
    return {head for statement in file.statements for head in statement.heads}


def _given_to(file: RuleFile) -> set[Predicate]:
    """What a file reads and does not define."""
    return {read for statement in file.statements for read in statement.reads} - file.defines


def _fitted(file: RuleFile) -> list[Statement]:
    """One file's rules, checked, and renamed for a program that has other files too."""
    heads, has_compounds = _heads(file), derives_compounds(file)
    _check_unread(file)
    if not (has_compounds or heads & EXPORTS.keys()):
        raise RuleError(
            "the file derives neither sigma(Address, Class) nor tau(Word, Class)",
            file=file.name,
            hint="for example: sigma(Address, Label) :- last(Address, Label).\n"
            "or derive compound(Site, Term) from under/4, beside/6 or node/3",
        )
    # In the rules that derive the maps, sigma and tau are the file's own. In the rules for
    # compounds they are the total maps of the whole collapse, and so keep their names.
    map_rules: Sequence[Statement] = file.statements
    compound_rules: list[Statement] = []
    if has_compounds:
        map_rules = Program(file.statements).slice(heads & EXPORTS.keys())
        compound_rules = [rule for rule in file.statements if rule not in map_rules]
    check_defined(map_rules, READABLE | file.defines)
    check_defined(compound_rules, GIVEN | file.defines)
    own = heads | (file.declared - READABLE)
    private = {p: p._replace(scope=file.name) for p in own - EXPORTS.keys()}
    names = private | {p: EXPORTS[p] for p in own & EXPORTS.keys()}
    # A file may add to what it reads, such as attr/3. It then has a copy of its own.
    copies = [copy_rule(names[p], p, file.name) for p in sorted(heads & READABLE)]
    return [
        *(statement.renamed(names) for statement in map_rules),
        *(statement.renamed(private) for statement in compound_rules),
        *copies,
        *tagging_rules(file, private),
    ]


def tagged_exports(file: RuleFile) -> list[Predicate]:
    """What a file derives about compounds for the other rules to read."""
    if not derives_compounds(file):
        return []
    if INVOLVES in _heads(file) and _given_to(file).intersection(NODE_FACTS):
        return [COMPOUND, INVOLVES]
    return [COMPOUND]


def tagging_rules(file: RuleFile, names: Mapping[Predicate, Predicate]) -> Iterator[Statement]:
    """The rules that put a file's name in its compounds, so that those of two files stay apart.

    For the file `parent`, and with `own` as its private compound/2, the rule is

        compound(Site, ("parent", Term)) :- own(Site, Term).

    `names` has what the file's own predicates are called in the program.
    """
    name = Path(file.name).stem if file.name.startswith("rules/compounds/") else file.name
    for export in tagged_exports(file):
        own = names[export]
        node = ",Node" if export == INVOLVES else ""
        pattern = (export, f"(Site,({quote(name)},Term){node}) :- ", own, f"(Site,Term{node}).")
        line = min(statement.line for statement in file.statements if export in statement.heads)
        rule = copy_rule(export, own, file.name)
        yield rule._replace(pattern=pattern, source=render(pattern), line=line)


def _check_unread(file: RuleFile) -> None:
    """Raise if a head that nothing reads looks like sigma, tau or compound."""
    read = {predicate for statement in file.statements for predicate in statement.reads}
    exports = {*EXPORTS, COMPOUND} if _given_to(file).intersection(SITES) else {*EXPORTS}
    for statement in file.statements:
        for head in statement.heads - read - exports:
            if hint := did_you_mean(head.name.lower(), [export.name for export in exports]):
                raise RuleError(
                    f"{head} is derived but never used",
                    file=statement.file,
                    line=statement.line,
                    hint=hint.replace("?", "/2?"),
                )
