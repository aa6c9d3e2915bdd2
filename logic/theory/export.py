"""A theory, which is the rules with the facts of two corpora, as one program for stock clingo.

`kanlog facts` prints it, so that verdicts can be checked without kanlog. It has three sections:

    the rules that are needed, file by file     verdict(Line, admissible) :- …
    declarations                                #defined seen/2.  #show verdict/2.
    the facts that those rules read             seen(addr(1),"cat").

Some of the files are the *collapse*, the user's choice of what counts as the same. Their private
predicates have their file as `scope`. Here they get a prefix: `collapse1_` for the first file.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from logic.errors import KanlogError
from logic.solver.program import Program
from logic.solver.statement import Predicate, Statement, render
from logic.theory.rule_text import comment
from logic.theory.theory import Criteria, Theory

_VERDICT, _PATH = Predicate("verdict", 2), Predicate("path", 2)


def standalone_program(theory: Theory, *, plain: bool = False) -> str:
    """The rules and facts that verdict/2 needs, and path/2 to read the addresses by.

    With `plain`, the rules are those of definition.lp.
    """
    theory.check()
    program = _plain(theory) if plain else theory.program
    goals = set(program.definitions) if plain else {_VERDICT}
    goals |= {head for rule in theory.collapse.statements for head in rule.heads}
    needed = {_PATH}.union(*map(program.needs, goals))
    without_rules = sorted(needed - program.definitions.keys())
    collapse_files = [file.name for file in theory.collapse.files]
    declarations = (
        f"#defined {_name(predicate, collapse_files)}/{predicate.arity}.\n"
        for predicate in without_rules
    )
    sections = [
        comment(f"The verdicts under {theory.collapse.name}, with {theory.criteria}."),
        *_rule_sections(program.slice(goals), collapse_files),
        "".join(declarations),
        f"#show {_VERDICT}.\n",
        *_fact_sections(theory, without_rules),
    ]
    return "\n".join(sections)


def _name(predicate: Predicate, collapse_files: Sequence[str]) -> str:
    if not predicate.scope:
        return predicate.name
    return f"collapse{collapse_files.index(predicate.scope) + 1}_{predicate.name}"


def _rule_sections(rules: Iterable[Statement], collapse_files: Sequence[str]) -> Iterator[str]:
    """The rules of each file, under its name. Settings, such as min_support/1, have no file."""
    name = partial(_name, collapse_files=collapse_files)
    for file, of_file in groupby(rules, lambda rule: rule.file):
        if file and file not in collapse_files:
            texts = [rule.source for rule in of_file]  # as they were written
        else:
            texts = [render(rule.pattern, name) for rule in of_file]
        yield comment(file or "settings") + "".join(f"{text}\n" for text in texts)


def _fact_sections(theory: Theory, predicates: Iterable[Predicate]) -> Iterator[str]:
    """The facts of each of these predicates that the corpora tell of."""
    writers = {**theory.database.base, **theory.program.facts}
    for predicate in predicates:
        if predicate in writers:
            facts = (f"{predicate.name}({arguments}).\n" for arguments in writers[predicate]())
            yield comment(str(predicate)) + "".join(facts)


def _plain(theory: Theory) -> Program:
    """definition.lp, the method without shortcuts, and those of the theory's rules it reads."""
    if theory.criteria != Criteria("set"):
        raise KanlogError(
            "the plain definition has set signatures and no extension",
            hint="give --signature set, and leave out --min-support and --ordered",
        )
    definition = theory.database.shipped("definition.lp")
    beneath = theory.program.slice(definition.reads - definition.derives)
    return Program([*definition.statements, *beneath])
