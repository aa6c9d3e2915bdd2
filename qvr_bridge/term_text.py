"""Reading terms as they print: `Fun(Num, Call(BoundVar(0), Builtin("zero")))`.

A term is an operation with its arguments, which are terms or *words*: strings, numbers, bytes, or
`<True>` and the like. One regular expression cuts the text into tokens, and one loop builds the
term with a stack, so any depth will do. Tokens keep no positions: on an error the text is scanned
again. A name and its opening bracket are one token:

>>> _TOKEN.findall('Call(Zero, "a")')
['Call(', 'Zero', ',', '"a"', ')']
>>> parse_term('Call(Zero, "a")').args
(Zero, 'a')
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from sys import intern

from logic.errors import KanlogError
from logic.files import StrPath, read_text
from logic.gc_pause import collector_paused
from qvr_bridge.errors import Location, ParseError
from qvr_bridge.syntax.strings import MAX_DIGITS, character_hint, unquote
from qvr_bridge.terms import BOUND_VAR, MAX_NODES, Term, Word, show_word, too_large, unchecked_term

MAX_CHARACTERS = 50 * MAX_NODES

_TOKEN = re.compile(
    r"""( [,)] | b?"(?:[^"\\\n]++|\\.)*+"                         # a string, or bytes
        | [^\W\d]\w*+ (?:\s*+\()?                                 # a name, with its bracket
        | -?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?   # a number
        | <-?[A-Za-z]++>                                          # such as <True> or <-inf>
        | \#.*                                                    # a comment
        | [^\s"] )                                                # a stray character
      | ".*                                  # a string with no end, which gives an empty token
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d]\w*")
#: The tokens that add no node to a term. `BoundVar(0)` is one node, counted at its index.
_NO_NODES = (",", ")", f"{BOUND_VAR}(")
_NAMED_WORDS: dict[str, Word] = {
    show_word(word): word for word in (True, False, math.inf, -math.inf, math.nan)
}


def parse_term(text: str, file: str | None = None, line: int = 1) -> Term:
    """The term that a text spells. `file` and `line` say where the text starts, for errors."""
    if len(text) > MAX_CHARACTERS:
        raise too_large()
    # For each open bracket: its operation, and the arguments read so far of the term around it.
    open_terms: list[tuple[str, list[Term | Word]]] = []
    arguments: list[Term | Word] = []  # those of the innermost open bracket
    after_argument = False  # whether the last token ended an argument
    tokens: list[str] = _TOKEN.findall(text)
    if len(tokens) > MAX_NODES and _node_count(tokens) > MAX_NODES:
        raise too_large()
    for number, token in enumerate(tokens):
        if token == ")" and open_terms:
            op, outer = open_terms.pop()
            outer.append(unchecked_term(op, *arguments))
            arguments, after_argument = outer, True
        elif after_argument and token == "," and open_terms:
            after_argument = False
        # A string with no end is wrong anywhere, and only a comment may follow an argument.
        elif not token or (after_argument and token[0] != "#"):
            raise _error(text, file, line, number, after_argument, bool(open_terms))
        elif (first := token[0]) == '"':
            arguments.append(intern(unquote(token)))
            after_argument = True
        elif first == "#":
            continue
        elif token[-1] == "(" and first != "(":  # an operation with its bracket
            open_terms.append((intern(token[:-1].rstrip()), arguments))
            arguments = []
        elif (leaf := _leaf(token)) is not None:
            arguments.append(leaf)
            after_argument = True
        else:
            raise _error(text, file, line, number, after_argument, bool(open_terms))
    if open_terms or not arguments:
        raise _error(text, file, line, len(tokens), after_argument, bool(open_terms))
    if not isinstance(arguments[0], Term):
        raise ParseError("got a bare word, expected a term", _position(text, file, line, 0))
    return arguments[0]


def term_lines(path: StrPath) -> Iterator[tuple[int, Term | KanlogError]]:
    """Each line's number, and its term or its fault. Blank lines and comments are skipped."""
    file = str(path)
    for line, text in enumerate(read_text(path, or_stdin=True).split("\n"), start=1):
        if text.lstrip()[:1] not in ("", "#"):
            try:
                yield line, parse_term(text, file, line)
            except KanlogError as error:
                error.file, error.line = file, line
                yield line, error


def read_terms(path: StrPath) -> list[tuple[int, Term]]:
    """The terms of a file that has one a line, each with its line number."""
    terms = []
    with collector_paused():
        for line, term in term_lines(path):
            if isinstance(term, KanlogError):
                raise term
            terms.append((line, term))
    return terms


def _node_count(tokens: list[str]) -> int:
    return len(tokens) - sum(map(tokens.count, _NO_NODES))


def _leaf(token: str) -> Term | Word | None:
    """The operation without arguments, or the word other than a string, that a token spells."""
    if token[-1] == '"':  # bytes, as in b"cat"
        text = unquote(token[1:])
        return text.encode("latin-1") if max(text, default="") <= "\xff" else None
    if _NAME.fullmatch(token):
        return unchecked_term(token)
    if not token.isascii():
        return None
    is_number = token.strip("-.")[:1].isdigit() and len(token) <= MAX_DIGITS
    if not is_number:
        return _NAMED_WORDS.get(token)  # such as <True>
    return int(token) if token.lstrip("-").isdigit() else float(token)


def _error(
    text: str, file: str | None, line: int, number: int, after_argument: bool, inside: bool
) -> ParseError:
    """The error for the token with this number, which may be one past the last.

    `inside` is whether a bracket is open there.
    """
    match = next(islice(_TOKEN.finditer(text), number, None), None)
    at = _position(text, file, line, match.start() if match else len(text.rstrip()))
    if after_argument:
        expected = "`,` or `)`" if inside else "the end of the term"
    else:
        expected = "a term or a word" if inside else "a term"
    if match is None:
        return ParseError(f"got the end of the text, expected {expected}", at)
    token = match[1]
    if not token:
        return ParseError("this string does not end on its line", at)
    return ParseError(f"got `{token[:40]}`, expected {expected}", at, character_hint(token))


def _position(text: str, file: str | None, line: int, offset: int) -> Location:
    start = text.rfind("\n", 0, offset) + 1
    line_text = text[start:].partition("\n")[0]
    return Location(file, line + text.count("\n", 0, start), offset - start + 1, line_text)
