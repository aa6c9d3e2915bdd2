"""Cutting source text into tokens, and tokens into declarations.

A declaration of a .qvr file is in the *brace form*, `encoder E over S { ... }`, where line breaks
mean nothing, or in the *indented form*, `encoder E : S` above an indented block. Each form has its
own grammar, so the file is split first. A declaration ends at its closing brace, or else before the
next line that starts at the *margin*, the indentation of the file's first token.

>>> tokens = list(tokenize("encoder E over S  loss L { 1 }\\nexport E", None))
>>> for declaration in split_declarations(tokens):
...     print(declaration.form, [token.text or token.kind for token in declaration.tokens])
brace ['encoder', 'E', 'over', 'S']
brace ['loss', 'L', '{', '1', '}']
indented ['export', 'E', '_NEWLINE']
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from logic.errors import did_you_mean
from qvr_bridge.errors import Location, ParseError
from qvr_bridge.syntax.strings import character_hint

TAB_WIDTH = 8
DECLARATION_KEYWORDS = (
    *("signature", "encoder", "decoder", "loss"),
    *("deduction", "object", "program", "export"),
)
CLOSERS = {"(": ")", "[": "]", "#[": "]", "{": "}"}
HEADER_WORDS = ("using", "depth", "inverts", "memory")  # what may follow `encoder E over S`
LONGEST_HEADER = 7  # tokens, in `deduction G : A -> B {`

_TOKEN = re.compile(
    r"""
      (?P<skip>   [^\S\n]+                       # blanks
                | \#\{ (?s:.*?) \}\#             # #{ a comment of any number of lines }#
                | \#(?![\[{]) .* )               # # a comment to the end of the line
    | (?P<break>  \n )
    | (?P<NAME>   [^\W\d]\w* )                   # Expr, _x2 or 語; keywords too
    | (?P<FLOAT>  (?: [0-9]+\.[0-9]* | \.[0-9]+ ) (?: [eE][-+]?[0-9]+ )?   # 1., .5 or 2.5e3
                | [0-9]+[eE][-+]?[0-9]+ )        # 1e-3
    | (?P<INT>    [0-9]+ )                       # 64; a minus sign is a symbol
    | (?P<STRING> " (?: [^"\\\n] | \\. )*+ " )   # "a \"word\"", within one line
    | (?P<symbol> \|-> | \|- | -> | <- | -- | \|\| | && | [=!<>]= | \#\[   # the longest first
                | [-+*/%\\<>=:,.@⊢()\[\]{}] )
    | (?P<stray>  . )                            # $, or an unclosed string's quote
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """A word, a literal or a symbol, with its position."""

    kind: str  # a group's name in `_TOKEN`, or a mark of layout such as "_INDENT"
    text: str
    at: Location
    indent: int | None = None  # its line's indentation, if it is the first token there


class DeclarationTokens(NamedTuple):
    """One declaration. The indented form has extra tokens, which mark its lines and blocks."""

    form: Literal["brace", "indented"]
    tokens: list[Token]


def tokenize(text: str, file: str | None, *, comments_indent: bool = False) -> Iterator[Token]:
    """The tokens of a text, without comments and blanks.

    A line's indentation is its leading blanks. With `comments_indent` it is all that stands before
    the first token, so that `#{ a }# x` is indented by 8.
    """
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    lines = text.split("\n")
    line, line_start = 0, 0  # the current line's number from 0, and its offset in the text
    first_on_line = True
    for match in _TOKEN.finditer(text):
        kind, lexeme = match.lastgroup or "", match.group()
        if kind in ("skip", "break"):
            if "\n" in lexeme:
                line += lexeme.count("\n")
                line_start = match.start() + lexeme.rindex("\n") + 1
                first_on_line = True
            continue
        column = match.start() - line_start
        at = Location(file, line + 1, column + 1, lines[line])
        indent = None
        if first_on_line:
            before = lines[line][:column].expandtabs(TAB_WIDTH)
            indent = len(before) if comments_indent else len(before) - len(before.lstrip())
            first_on_line = False
        yield Token(kind, lexeme, at, indent)
        if kind == "stray":
            return  # the parser reports it, unless it finds an earlier fault


def split_declarations(tokens: list[Token]) -> Iterator[DeclarationTokens]:
    margin = (tokens[0].indent or 0) if tokens else 0
    start = 0
    while start < len(tokens):
        _refuse_unsupported(tokens[start])
        has_braces, end = _extent(tokens, start, margin)
        if has_braces:
            yield DeclarationTokens("brace", tokens[start:end])
        else:
            yield DeclarationTokens("indented", list(_with_layout(tokens[start:end])))
        start = end


def unsupported_pragma(token: Token) -> ParseError:
    """The error for a `#[...]` where none may stand."""
    return ParseError(
        "a pragma is not supported here",
        token.at,
        "only a deduction's rules and lexicon entries take #[...]\n"
        "if this is a comment, put a space after the #",
    )


def _refuse_unsupported(first: Token) -> None:
    if first.text == "#[":
        raise unsupported_pragma(first)
    if first.kind == "NAME" and first.text not in DECLARATION_KEYWORDS:
        raise ParseError(
            f"unsupported declaration `{first.text}`",
            first.at,
            did_you_mean(first.text.lower(), DECLARATION_KEYWORDS)
            or f"the structural layer of QVR has {', '.join(DECLARATION_KEYWORDS)}",
        )


def _extent(tokens: list[Token], start: int, margin: int) -> tuple[bool, int]:
    """Whether the declaration that starts here is in the brace form, and the index after it."""
    header = tokens[start : start + LONGEST_HEADER]
    # `encoder E over S` needs no body, so it may end anywhere after those four tokens.
    body_is_optional = has_over_header(header)
    has_braces = body_is_optional or _has_brace_header(header, margin)
    awaits_value = False  # whether the last token was the name of an option, such as `depth`
    open_brackets: list[Token] = []
    for index in range(start + 1, len(tokens)):
        token, previous = tokens[index], tokens[index - 1]
        if not open_brackets:
            at_margin = token.indent is not None and token.indent <= margin
            if at_margin and not has_braces and token.text != "{":
                return False, index
            if body_is_optional and index >= start + 4:
                may_start_another = at_margin or token.text in DECLARATION_KEYWORDS
                continues_header = awaits_value or token.text in (*HEADER_WORDS, "[", "{")
                if may_start_another and not continues_header:
                    return True, index
                awaits_value = token.text in HEADER_WORDS and not awaits_value
            # An outermost `{` shows the brace form, except in a lexicon's `"word" : {A, B}`.
            if token.text == "{" and previous.text != ":":
                has_braces = True
        if token.text in CLOSERS:
            open_brackets.append(token)
        elif token.text in CLOSERS.values() and open_brackets:
            if CLOSERS[open_brackets[-1].text] != token.text:
                raise _never_closed(open_brackets[-1])
            open_brackets.pop()
            if has_braces and token.text == "}" and not open_brackets:
                return True, index + 1
    if open_brackets:
        refuse_stray(tokens[-1])  # a stray character ends the tokens, and is then the real fault
        raise _never_closed(open_brackets[-1])
    return has_braces, len(tokens)


def has_over_header(tokens: list[Token]) -> bool:
    """Whether a declaration starts like `encoder E over S`, which is of the brace form."""
    return len(tokens) > 2 and tokens[0].text in ("encoder", "decoder") and tokens[2].text == "over"


def _never_closed(bracket: Token) -> ParseError:
    return ParseError(f"this `{bracket.text}` is never closed", bracket.at)


def _has_brace_header(header: list[Token], margin: int) -> bool:
    """Whether a declaration's first tokens show the brace form, other than by `over`."""
    match [token.text for token in header]:
        case [_, _, "{", *_] | ["signature", _, "[", *_] | ["deduction", *_, "{"]:
            return True
        case ["loss", _, "weight" | "on", *_]:
            return (header[2].indent or 0) <= margin  # else it may be an indented body
    return False


def refuse_stray(token: Token) -> None:
    """Raise for a character that belongs to no token."""
    if token.kind != "stray":
        return
    if token.text == "#":
        raise ParseError("this block comment never ends", token.at, "close it with }#")
    if token.text == '"':
        raise ParseError("this string does not end on its line", token.at)
    raise ParseError(f"unexpected character {token.text!r}", token.at, character_hint(token.text))


def _with_layout(tokens: list[Token]) -> Iterator[Token]:
    """The tokens with _NEWLINE, _INDENT and _DEDENT among them, as Python's tokenizer has them."""
    margins = [tokens[0].indent or 0]  # the indentation of each open block
    brackets = 0  # how many are open; inside one, line breaks mean nothing
    previous = tokens[0]
    yield previous
    for token in tokens[1:]:
        if token.indent is not None and not brackets:
            yield Token("_NEWLINE", "", end_of(previous))
            if token.indent > margins[-1]:
                margins.append(token.indent)
                yield Token("_INDENT", "", token.at)
            while len(margins) > 1 and token.indent < margins[-1]:
                margins.pop()
                yield Token("_DEDENT", "", token.at)
            if token.indent != margins[-1]:
                raise ParseError("this line's indentation matches no line above it", token.at)
        if token.text in CLOSERS:
            brackets += 1
        elif token.text in CLOSERS.values():
            brackets -= 1
        previous = token
        yield token
    yield Token("_NEWLINE", "", end_of(previous))
    yield from [Token("_DEDENT", "", end_of(previous))] * (len(margins) - 1)


def end_of(token: Token) -> Location:
    """The position just after a token."""
    at = token.at
    return Location(at.file, at.line, at.column + len(token.text), at.line_text)
