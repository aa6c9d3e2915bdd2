"""The notations: each turns one form into one tree.

A form is a meaning as text, such as an SQL query. Each node of its tree has a word and an address,
which is the labels on the way from the root. This file lists the notations, recognises which one
some forms are in by letting each form vote, and finds a notation's parser.

>>> recognise(["jump twice", "walk left and run"])
'scan'
>>> shape, words, *_ = parser("scan")("walk left and run")
>>> list(zip(shape.addresses, words))
[('', 'and'), ('1', 'towards'), ('1.1', 'walk'), ('1.2', 'left'), ('2', 'run')]

Read the table below, then `scan.lark` and `_grammar.py`, which makes a notation of any grammar.
A notation written in Python is a module with `parse`; `sexpr.py` is a short one. Each is imported
when it is needed. The other files that begin with _ hold what notations share.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Literal, NamedTuple

from logic.corpus.example import PRIMITIVE, Example, Parsed
from logic.errors import CorpusError, KanlogError, did_you_mean


class Notation(NamedTuple):
    """What kanlog knows of a notation, apart from how to parse it."""

    #: The module that reads it, or its grammar.
    source: str
    #: Its *look*: a regular expression for how its forms start. It is loose, so that a malformed
    #: form still reaches the parser that can say what is wrong with it.
    look: str = ""
    #: Notations that many of its forms look like, since few forms show what is special to it.
    mistaken_for: tuple[str, ...] = ()
    #: Notations or dialects that give a tree the same addresses all go by one name, which is this.
    addresses_of: str = ""
    #: What a form is taken for when a model's output is compared with the expected one, its gold.
    compared_as: Literal["tree", "set", "graph", "constituents", "slots", "dependencies"] = "tree"
    #: Whether its forms are programs, as opposed to analyses of sentences.
    is_program: bool = False
    #: Whether its forms are a benchmark's inputs, and so may stand beside forms of another kind.
    is_sentence: bool = False
    #: Whether its module also has `parse_output`, which reads an output in the light of its gold.
    needs_gold: bool = False
    #: Whether its module also has `write`.
    is_writable: bool = False


def _any_of(*patterns: str) -> str:
    return "|".join(patterns)


# The first look that fits a form decides. Above each notation is a form in it.
_NOTATIONS = {
    # {"word": "nap", "children": […]}
    "json": Notation("json_tree", r'\{.*"word"', is_writable=True),
    # 1  Cats  cat  NOUN …, with tabs between the cells
    "conllu": Notation("conllu", r"(#[^\n]*\n)*\d[\d.-]*\t", compared_as="dependencies"),
    # [IN:SET_ALARM wake me [SL:TIME at six ] ]
    "top": Notation("top", r"\[\s*(?i:IN):", compared_as="slots"),
    # (n / nap-01 :ARG0 (c / cat))
    "penman": Notation(
        "penman",
        _any_of(
            r"\(\s*[^\s()/]+\s+/",
            r"\(\s*[a-z]\w*/\s*[^\s()]+\s*(:|\)$)",  # with no space before the slash: (n/nap-01 :
        ),
        compared_as="graph",
    ),
    # (Yield :output (CurrentUser))
    "lispress": Notation(
        "lispress",
        _any_of(
            r"\((Yield\s|(Fence\w+|\w*Pleasantry\w*|DoNotConfirm)\))",
            r"\(.*?[\s(][#^]\([\w(]",  # a typed value or a type: #(Number 4), ^(Event)
            r"\(.*?\(Yield\s",
            r"\(.*?\([A-Z][^\s()]*\s:[a-z]\w*\s[(#]",  # a named argument: (Find :place (
            r"\(.*?\([A-Z]\w*\.[a-z]\w*\??\s",  # an accessor: (Event.start
            r"\(.*?\([A-Z][a-z]+[A-Z]\w*\)",  # a call with no arguments: (CurrentUser)
        ),
        mistaken_for=("sexpr",),
        is_program=True,
    ),
    # (lambda $0 e (flight $0))
    "lambda": Notation(
        "lambda.lark",
        r"(?=\().*?\(\s*(lambda|exists|argmax|argmin|max|min|count|sum|the)(:\S+)?\s+\$[\da-z]",
        mistaken_for=("sexpr",),
        is_program=True,
    ),
    # (call SW.listValue en.meeting)
    "overnight": Notation(
        "overnight.lark", r"\(\s*call\s+(SW|edu)\.", mistaken_for=("sexpr",), is_program=True
    ),
    # (S (NP (N Emma)) (VP (V ran)))
    "brackets": Notation(
        "brackets",
        _any_of(
            r"\(\s*\(\s*[A-Z][^\s()]*\s*\(",  # under a top without a tag: ( (S (
            r"\(\s*(\(\s*)?(?=[A-Z]).*?\(\s*[NV]P\b",  # with an NP or a VP somewhere
            # Without either, each bracket must hold a tag and then one token or other brackets.
            r"\((?!.*(\([^\s()]+ +[^\s()]+ +[^\s)]|(?<!\\)\)\s*[^\s()]|(?<!\\)\(\s*[^\s()]+\s*\)))"
            r"\s*[A-Z][^\s()]*\s*\(",
        ),
        compared_as="constituents",
    ),
    # (size (state ohio))
    "sexpr": Notation("sexpr", r"\((.*\)$|[^)]*\()", addresses_of="functional", is_program=True),
    # ASK WHERE { M0 wdt:P57 ?x0 }
    "sparql": Notation(
        "sparql",
        r"(?i:ask\s*(where\s*)?\{|select\s[^{'\"]*\{|(prefix\s+[\w.-]*:|base)\s*<)",
        compared_as="set",
        is_program=True,
        needs_gold=True,
    ),
    # SELECT name FROM singer
    "sql": Notation(
        "sql",
        _any_of(
            r"SELECT\b.*\bFROM\b",
            # In lower case it could be an English sentence, so it needs one of SQL's signs too.
            r"(?i:select\b(?=.*\bfrom\b)(?=.*[(*=;_]|.*\w\.\w))",
            r"(?i:with\s+\w+\s+as\s*\()",
        ),
        addresses_of="sql",
        is_program=True,
        needs_gold=True,
    ),
    # jump twice after turn left
    "scan": Notation(
        "scan.lark",
        r"(jump|walk|run|look|turn)"
        r"(\s+(jump|walk|run|look|turn|left|right|around|opposite|twice|thrice|and|after))*$",
        is_program=True,
        is_sentence=True,
    ),
    # cat ( x _ 1 ) AND nap . agent ( x _ 2 , x _ 1 )
    "cogs": Notation("cogs", r"LAMBDA\s|[^()]+\(\s*x\s*_\s*\d"),
    # cat ( 7 ) ; nap ( 3 ) AND agent ( 3 , 7 )
    "recogs": Notation("recogs", r"[^()]+\(\s*\d+\s*\)\s*(;|AND)", addresses_of="cogs"),
    # nap ( agent = cat )
    "cogs-varfree": Notation(
        "cogs_varfree", r"[^()]+\(\s*\w[\w .]*=[^=]", addresses_of="cogs", is_writable=True
    ),
    # answer(A, (state(A), major(A)))
    "prolog": Notation(
        "prolog.lark",
        _any_of(
            r"_?answer\s*\(\s*[A-Z]\d*\s*,",
            r"\w+\s*\([^'\"]*,\s*(\(|\\\+)",  # an argument that is a bracket or a negation
        ),
        mistaken_for=("functional",),
        is_program=True,
    ),
    # size(state(ohio))
    "functional": Notation(
        "functional",
        # No URL, and either a whole call or the start of two nested ones.
        r"(?!\w+://)([^()]+\(.*\)$|[^\s()]+\s?\([^()]*\()",
        is_program=True,
        is_writable=True,
    ),
}

#: The names that `--format` takes, beside the paths of grammars.
FORMATS = tuple(sorted(_NOTATIONS))
WRITABLE_FORMATS = tuple(name for name in FORMATS if _NOTATIONS[name].is_writable)


class GrammarFile(str):
    """The path of a user's grammar. It takes the text along, since a worker may have no files."""

    text: str


def find_notation(name: str | os.PathLike[str]) -> str:
    """The notation that a user names: one of `FORMATS` in any case, or a grammar's path.

    SQL in a dialect other than SQLite's is named as in `sql:postgres`.
    """
    if isinstance(name, GrammarFile):
        return name
    name = os.fspath(name)
    if name.lower() in _NOTATIONS:
        return name.lower()
    if name.lower().startswith("sql:"):
        from logic.corpus.notations.sql import SQLITE, check_dialect

        check_dialect(dialect := name.lower().removeprefix("sql:"))
        return "sql" if dialect == SQLITE else f"sql:{dialect}"
    if not name.lower().endswith(".lark"):
        hint = f"the formats are {', '.join(FORMATS)}, and grammars in files that end in .lark"
        raise CorpusError(f"there is no format {name}", hint=did_you_mean(name, FORMATS) or hint)
    grammar = GrammarFile(name)
    try:
        with open(name, encoding="utf-8-sig") as file:
            grammar.text = file.read()
    except OSError as error:
        raise CorpusError(f"cannot read: {error.strerror}", file=name) from None
    except UnicodeDecodeError:
        raise CorpusError("this is not UTF-8 text", file=name, hint="save it as UTF-8") from None
    parser(grammar)  # a fault in the grammar must not be blamed on a row
    return grammar


def without_dialect(notation: str) -> str:
    """`sql` for `sql:postgres`."""
    return "sql" if notation.startswith("sql:") else notation


def properties(notation: str) -> Notation:
    """A notation's row of the table. A user's grammar is taken to be one of programs."""
    return _NOTATIONS.get(without_dialect(notation)) or Notation(notation, is_program=True)


def is_program(notation: str) -> bool:
    """Whether forms in this notation are programs, as opposed to analyses of sentences."""
    return properties(notation).is_program


def parser(notation: str) -> Callable[[str], Parsed]:
    """The function that reads one form, which must not be empty or have spaces around it."""
    notation = find_notation(notation)
    if isinstance(notation, GrammarFile):
        from logic.corpus.notations._grammar import grammar_parser

        return grammar_parser(str(notation), notation.text)
    return _shipped_parser(notation)


def output_parser(notation: str) -> Callable[[str, Example], Parsed]:
    """The function that reads a model's output, given the gold that it is to be compared with."""
    if properties(notation).needs_gold:
        return _function(notation, "parse_output")
    parse = parser(notation)
    return lambda output, gold: parse(output)


@cache
def _shipped_parser(notation: str) -> Callable[[str], Parsed]:
    source = properties(notation).source
    if source.endswith(".lark"):
        return parser(os.path.join(os.path.dirname(__file__), source))
    return _function(notation, "parse")


def _function(notation: str, name: str) -> Callable[..., Parsed]:
    """A function of a notation's module, with the dialect filled in if one is named."""
    function: Callable[..., Parsed]
    function = getattr(import_module(f"{__name__}.{properties(notation).source}"), name)
    dialect = notation.partition(":")[2]
    return partial(function, dialect=dialect) if dialect else function


def writer(notation: str) -> Callable[[Example], str]:
    """The function that writes one example."""
    if notation not in WRITABLE_FORMATS:
        hint = f"forms can be written as {', '.join(WRITABLE_FORMATS)}"
        raise CorpusError(f"cannot write {notation} notation", hint=hint)
    module = import_module(f"{__name__}.{_NOTATIONS[notation].source}")
    write: Callable[[Example], str] = module.write
    return write


def share_well_formed(notation: str, texts: Sequence[str]) -> float:
    """The share of these texts that are well-formed in a notation."""
    parse, well_formed = parser(notation), 0
    for text in filter(None, texts):
        with suppress(KanlogError):
            shape, *_ = parse(text)
            well_formed += shape is not PRIMITIVE  # a bare word has no tree
    return well_formed / max(len(texts), 1)


def recognise(forms: Sequence[str]) -> str | None:
    """The notation that these texts are in, whatever their order, if most are forms at all."""
    # A bare word has no vote. All three notations of COGS have entries for one word, such as
    # `LAMBDA a . shark ( a )`, so these vote only if there is nothing else.
    telling = [form for form in forms if "(" in form or "{" in form or len(form.split()) > 1]
    telling = [form for form in telling if not form.startswith("LAMBDA")] or telling
    votes = Counter(map(_look, telling))  # None is the vote of a text that looks like no form
    if 2 * votes[None] > len(telling):
        return None
    # A tie goes to the earlier in the table, which has the narrower look.
    ranked = sorted((name for name in _NOTATIONS if votes[name]), key=lambda name: -votes[name])
    for name in ranked[1:]:
        # Most lambda terms look like any S-expression. So one form that shows the narrower notation
        # settles it, unless the other forms are not in that notation.
        if ranked[0] in _NOTATIONS[name].mistaken_for and share_well_formed(name, telling) > 0.9:
            return name
    return ranked[0] if ranked else None


def _look(form: str) -> str | None:
    """The first notation whose look fits a form."""
    return next((name for name, look in _looks() if look(form)), None)


@cache
def _looks() -> list[tuple[str, Callable[[str], object]]]:
    return [(name, re.compile(row.look, re.DOTALL).match) for name, row in _NOTATIONS.items()]
