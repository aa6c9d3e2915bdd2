"""Parsing a .qvr file. Each declaration may be in either surface form.

The forms are braces and indentation, and each has a Lark grammar. tokens.py cuts the text into
declarations and tells their forms. Their tokens are then fed to Lark by hand, so that a word is a
keyword only where the parser awaits that keyword. `TreeBuilder` makes the nodes as the parser goes.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from importlib.resources import files
from itertools import pairwise

import lark

from logic.errors import LimitError, did_you_mean
from qvr_bridge.errors import ParseError
from qvr_bridge.syntax import tree
from qvr_bridge.syntax.builder import TreeBuilder, constant
from qvr_bridge.syntax.tokens import (
    Token,
    end_of,
    refuse_stray,
    split_declarations,
    tokenize,
    unsupported_pragma,
)

MAX_SOURCE_CHARACTERS = 20_000_000

#: How errors speak of the kinds of token that have no fixed text.
DESCRIPTIONS = {
    "NAME": "a name",
    "STRING": "a string",
    "INT": "a number",
    "FLOAT": "a number",
    "_NEWLINE": "the end of the line",
    "_INDENT": "an indented line",
    "_DEDENT": "the end of the block",
    "$END": "the end of the declaration",
}

# The words of QVR beyond its structural layer that start a line inside these declarations.
UNSUPPORTED = {
    ("deduction", "binders"): "`binders` in a deduction",
    ("deduction", "from"): "a lexicon from a file",
    ("program", "marginalize"): "`marginalize`",
}


def parse(text: str, file: str | None = None) -> list[tree.Declaration]:
    """The declarations of a source text, in order."""
    if len(text) > MAX_SOURCE_CHARACTERS:
        raise LimitError(
            f"a .qvr file may have at most {MAX_SOURCE_CHARACTERS:,} characters", file=file
        )
    declarations = []
    for braces, tokens in split_declarations(list(tokenize(text, file))):
        declarations.append(_form("brace" if braces else "indented").parse(tokens))
        _refuse_deep_nesting(declarations[-1])
    return declarations


class _Form:
    """The LALR parser of one surface form, fed a token at a time so that no word is reserved."""

    def __init__(self, name: str) -> None:
        grammars = files(__package__)
        grammar = "".join(
            (grammars / f"{part}.lark").read_text(encoding="utf-8") for part in (name, "common")
        )
        self.lark = lark.Lark(grammar, parser="lalr", lexer="basic", transformer=TreeBuilder())
        # Lark's name for each keyword and symbol, by its text.
        self.terminals = {terminal.pattern.value: terminal.name for terminal in self.lark.terminals}

    def parse(self, tokens: list[Token]) -> tree.Declaration:
        parser = self.lark.parse_interactive("")
        # A stack: the next is last.
        pending = [Token("$END", "", end_of(tokens[-1])), *reversed(tokens)]
        while True:
            # A run of literals goes in as one token, since a vocabulary may have very many.
            if "LITERALS" in parser.choices() and (literals := _take_literals(pending)):  # type: ignore[no-untyped-call]
                parser.feed_token(lark.Token("LITERALS", literals))
            token = pending.pop()
            refuse_stray(token)  # raises for a character that belongs to no token
            kind = self.terminals.get(token.text, token.kind)
            awaited = kind in parser.choices()  # type: ignore[no-untyped-call]
            if token.kind == "NAME" and (not awaited or pending[-1].text == ":"):
                kind = "NAME"
            if token.text in ("--", "<-") and not awaited:  # as in a--1 or a<-1
                first = token._replace(text=token.text[0])
                pending += [Token("symbol", "-", end_of(first)), first]
                continue
            try:
                result = parser.feed_token(_for_lark(kind, token))
            except lark.UnexpectedToken:
                kinds = parser.accepts() - {"LITERALS"}  # type: ignore[no-untyped-call]
                raise self._error(tokens, token, kinds) from None
            if not pending:
                declaration: tree.Declaration = result
                return declaration

    def _error(self, tokens: list[Token], token: Token, kinds: Collection[str]) -> ParseError:
        """The error for a token that came where one of these `kinds` was awaited."""
        keyword = tokens[0].text
        previous = next((before for before, after in pairwise(tokens) if after is token), token)
        for word in (token, previous):
            if (keyword, word.text) in UNSUPPORTED:
                return ParseError(f"{UNSUPPORTED[keyword, word.text]} is not supported", word.at)
        if previous.text == "factor" and token.kind == "NAME":
            return ParseError("`factor ... in` is not supported", previous.at)
        if token.text == "#[":
            return unsupported_pragma(token)
        # As in `sample x : Plate <- ...`, which the rest of QVR has.
        if token.text == ":" and self.terminals.get("<-") in kinds:
            return ParseError("a draw over a plate is not supported", token.at)
        texts = {name: text for text, name in self.terminals.items()}
        expected = sorted({DESCRIPTIONS.get(kind) or f"`{texts[kind]}`" for kind in kinds})
        # Sum up the long lists: `not` starts only expressions, and `*` with `+` only continue one.
        if "`not`" in expected:
            expected = ["an expression"]
        elif "`*`" in expected and "`+`" in expected:
            expected = ["an operator", "the end of the expression"]
        found = f"`{token.text[:40]}`" if token.text else DESCRIPTIONS[token.kind]
        choices = " or ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
        keywords = [text.strip("`") for text in expected if text.strip("`").isidentifier()]
        hint = did_you_mean(token.text, set(keywords) - {"op"})
        # `encoder E over S` is the brace form's header, so an indented block mixes the forms.
        if [other.text for other in tokens[2:3]] == ["over"] and _has_indented_block(tokens):
            hint = (
                f"an indented block follows `{keyword} {tokens[1].text} : SIGNATURE [options]`,\n"
                "and its constructor rules start with `op`; `over` takes braces"
            )
        elif hint is None and "op" in keywords and token.kind == "NAME":
            hint = f"a constructor rule starts with `op`, as in `op {token.text}`"
        return ParseError(f"got {found}, expected {choices}", token.at, hint)


_form = cache(_Form)  # each grammar is compiled once


def _take_literals(pending: list[Token]) -> tuple[tree.Constant, ...]:
    """Remove the literals that come next, as long as each has a comma after it."""
    literals = []
    while pending[-1].kind in ("STRING", "INT", "FLOAT") and pending[-2].text == ",":
        literal, _ = pending.pop(), pending.pop()
        literals.append(constant(literal.text, literal.at))
    return tuple(literals)


def _for_lark(kind: str, token: Token) -> lark.Token:
    return lark.Token(kind, tree.name_at(token.text, token.at))


def _has_indented_block(tokens: list[Token]) -> bool:
    return all(token.text != "{" for token in tokens)


def _refuse_deep_nesting(declaration: tree.Node) -> None:
    level = [declaration]
    for _ in range(tree.MAX_NESTING):
        parents = (node for node in level if not isinstance(node, tree.Constant))
        level = [child for node in parents for child in node.children()]
        if not level:
            return
    raise ParseError(f"expressions may nest at most {tree.MAX_NESTING} deep", level[0].at)
