"""A theory as one program for stock clingo.

`kanlog facts` prints it, so that verdicts can be checked without kanlog. It has the rules that are
needed, file by file, and then the facts of both corpora that they read. A predicate that is private
to the collapse's first file gets the prefix `collapse1_`, and so on.
"""

from __future__ import annotations

from itertools import groupby

from logic.errors import KanlogError
from logic.solver.program import Program
from logic.solver.statement import Predicate, render
from logic.theory.rule_text import comment
from logic.theory.theory import Criteria, Theory

_VERDICT = Predicate("verdict", 2)


def standalone_program(theory: Theory, *, plain: bool = False) -> str:
    """The rules and facts that verdict/2 needs, and path/2 to read the addresses by.

    With `plain`, the rules are those of definition.lp.
    """
    theory.check()
    program = _plain(theory) if plain else theory.program
    base = {**theory.database.base, **theory.program.facts}
    scopes = [file.name for file in theory.collapse.files]

    def name(predicate: Predicate) -> str:
        private = f"collapse{scopes.index(predicate.scope) + 1}_" if predicate.scope else ""
        return private + predicate.name

    goals = set(program.definitions) if plain else {_VERDICT}
    goals |= {*(head for rule in theory.collapse.statements for head in rule.heads)}
    needed = set().union(*map(program.needs, goals), [Predicate("path", 2)])
    sections = [comment(f"The verdicts under {theory.collapse.name}, with {theory.criteria}.")]
    for file, rules in groupby(program.slice(goals), lambda rule: rule.file):
        as_written = bool(file) and file not in scopes  # settings have no file and no source
        texts = (rule.source if as_written else render(rule.pattern, name) for rule in rules)
        sections.append(comment(file or "settings") + "".join(f"{text}\n" for text in texts))
    without_rules = sorted(p for p in needed if p not in program.definitions)
    sections.append("".join(f"#defined {name(p)}/{p.arity}.\n" for p in without_rules))
    sections.append(f"#show {_VERDICT}.\n")
    for predicate in filter(base.__contains__, without_rules):
        facts = (f"{predicate.name}({arguments}).\n" for arguments in base[predicate]())
        sections.append(comment(str(predicate)) + "".join(facts))
    return "\n".join(sections)


def _plain(theory: Theory) -> Program:
    """definition.lp, the method without shortcuts, and those of the theory's rules it reads."""
    if theory.criteria != Criteria("set"):
        raise KanlogError(
            "the plain definition has set signatures and no extension",
            hint="give --signature set, and leave out --min-support and --ordered",
        )
    definition = theory.database.shipped("definition.lp").statements
    own = {head for rule in definition for head in rule.heads}
    maps = theory.program.slice({read for rule in definition for read in rule.reads} - own)
    return Program([*definition, *maps])
