"""Parsing a .qvr file. Each declaration may be in either surface form.

The forms are braces and indentation, and each has a Lark grammar. tokens.py cuts the text into
declarations and tells their forms. Their tokens are then fed to Lark by hand, so that a word is a
keyword only where the parser awaits that keyword. `TreeBuilder` makes the nodes as the parser goes.

In `dim dim = 8`, for example, the first `dim` is fed as the keyword, and the second as a NAME. A
token's *kind* is Lark's name for its terminal, and `parser.choices()` has the kinds now awaited.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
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
    has_over_header,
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

#: Parts of QVR that are left out here, by the declaration's keyword and the line's first word.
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
    try:
        return _declarations(tokenize(text, file))
    except ParseError:
        # A #{ comment }# may also take the place of blanks, with the code aligned after it.
        if "}#" in text:
            with suppress(ParseError):
                return _declarations(tokenize(text, file, comments_indent=True))
        raise


def _declarations(all_tokens: Iterable[Token]) -> list[tree.Declaration]:
    declarations = []
    for form, tokens in split_declarations(list(all_tokens)):
        declarations.append(_form(form).parse(tokens))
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
            # A word before a colon is being declared, so it is never a keyword.
            if token.kind == "NAME" and (not awaited or pending[-1].text == ":"):
                kind = "NAME"
            if token.text in ("--", "<-") and not awaited:  # two operators, as in a--1 or a<-1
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
        if unsupported := _unsupported_error(tokens, token):
            return unsupported
        # As in `sample x : Plate <- ...`, which the rest of QVR has.
        if token.text == ":" and self.terminals.get("<-") in kinds:
            return ParseError("a draw over a plate is not supported", token.at)
        expected = self._describe(kinds)
        *others, last = expected
        choices = f"{', '.join(others)} or {last}" if others else last
        found = f"`{token.text[:40]}`" if token.text else DESCRIPTIONS[token.kind]
        return ParseError(
            f"got {found}, expected {choices}", token.at, _hint(tokens, token, expected)
        )

    def _describe(self, kinds: Collection[str]) -> list[str]:
        """Kinds of token in words, such as "a name" and "`->`"."""
        texts = {name: text for text, name in self.terminals.items()}
        described = sorted({DESCRIPTIONS.get(kind) or f"`{texts[kind]}`" for kind in kinds})
        # Sum up the long lists: `not` starts only expressions, and `*` with `+` only continue one.
        if "`not`" in described:
            return ["an expression"]
        if "`*`" in described and "`+`" in described:
            return ["an operator", "the end of the expression"]
        return described


_form = cache(_Form)  # each grammar is compiled once


def _unsupported_error(tokens: list[Token], token: Token) -> ParseError | None:
    """The error for an unexpected token of a declaration, if it shows QVR that is left out here."""
    keyword = tokens[0].text
    previous = next((before for before, after in pairwise(tokens) if after is token), token)
    for word in (token, previous):
        if (keyword, word.text) in UNSUPPORTED:
            return ParseError(f"{UNSUPPORTED[keyword, word.text]} is not supported", word.at)
    if previous.text == "factor" and token.kind == "NAME":
        return ParseError("`factor ... in` is not supported", previous.at)
    return unsupported_pragma(token) if token.text == "#[" else None


def _hint(tokens: list[Token], token: Token, expected: list[str]) -> str | None:
    """How to mend an unexpected token of a declaration."""
    # `encoder E over S` is the brace form's header, so an indented block mixes the forms.
    if has_over_header(tokens) and all(written.text != "{" for written in tokens):
        keyword, name = tokens[0].text, tokens[1].text
        return (
            f"an indented block follows `{keyword} {name} : SIGNATURE [options]`,\n"
            "and its constructor rules start with `op`; `over` takes braces"
        )
    keywords = {text.strip("`") for text in expected if text.strip("`").isidentifier()}
    hint = did_you_mean(token.text, keywords - {"op"})
    if hint is None and "op" in keywords and token.kind == "NAME":
        return f"a constructor rule starts with `op`, as in `op {token.text}`"
    return hint


def _take_literals(pending: list[Token]) -> tuple[tree.Constant, ...]:
    """Remove the literals that come next, as long as each has a comma after it."""
    literals = []
    while pending[-1].kind in ("STRING", "INT", "FLOAT") and pending[-2].text == ",":
        literal, _ = pending.pop(), pending.pop()
        literals.append(constant(literal.text, literal.at))
    return tuple(literals)


def _for_lark(kind: str, token: Token) -> lark.Token:
    return lark.Token(kind, tree.name_at(token.text, token.at))


def _refuse_deep_nesting(declaration: tree.Node) -> None:
    """Go down the tree a level at a time, so that later code may safely recurse over it."""
    level = [declaration]
    for _ in range(tree.MAX_NESTING):
        parents = (node for node in level if not isinstance(node, tree.Constant))
        level = [child for node in parents for child in node.children()]
        if not level:
            return
    raise ParseError(f"expressions may nest at most {tree.MAX_NESTING} deep", level[0].at)
