"""The terminals of a lark grammar: finding the next token in a text, and naming them in errors.

A *terminal* is a kind of token, such as `NUMBER` or `"("`. For each state of its parser, lark lists
the terminals that may come there, in its order of preference. `Lexer.of` joins such a list into one
pattern, which the library `regex` can run with a timeout. For `NUMBER`, `NAME` and ignored spaces,
the pattern is in effect:

    (?: )*+(?:(?P<NUMBER>[0-9]+)|(?P<NAME>[a-z]+)|(?P<_end>$))

The name of the group that matches is then the token's terminal.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import regex
from lark import Lark, Token

from logic.corpus.memo import Memo

#: What lark's tables call the end of the text.
END = "$END"

_END_GROUP = "_end"  # no terminal's name has small letters
_ACRONYMS = ("IRI", "URI")


class Lexer(NamedTuple):
    """What finds the next token, in the states that expect the same terminals."""

    #: Matches ignored text and then a token, in a group that is named after its terminal.
    match: Callable[..., Any]
    #: Matches only the ignored text, to place an error after it.
    skip: Callable[..., Any]
    #: A keyword such as "let" is matched by the pattern of a terminal such as NAME. For each such
    #: terminal, this gives a text's true terminal: `keywords["NAME"]["let"]` is "LET".
    keywords: dict[str, Memo[str, str]]

    @classmethod
    def of(cls, larks_lexer: Any) -> Lexer:
        """The lexer that finds the same tokens as one of lark's."""
        tokens: dict[str, str] = {}  # each terminal's pattern
        ignored = []
        for terminal in larks_lexer.scanner.terminals:
            pattern = terminal.pattern.to_regexp()
            if terminal.name not in larks_lexer.ignore_types:
                tokens[terminal.name] = pattern
            elif tokens:  # it is ignored only where no token that lark prefers would match
                ignored.append(f"(?!{'|'.join(tokens.values())})(?:{pattern})")
            else:
                ignored.append(pattern)
        tokens[_END_GROUP] = r"\Z"
        skip = f"(?:{'|'.join(ignored)})*+" if ignored else ""
        groups = "|".join(f"(?P<{name}>{pattern})" for name, pattern in tokens.items())

        def true_terminals(name: str) -> Memo[str, str]:
            """A dict that asks lark about each text when it is first looked up."""
            return Memo(lambda text: larks_lexer.callback[name](Token(name, text)).type)

        return cls(
            match=regex.compile(f"{skip}(?:{groups})").match,
            skip=lambda form, offset: regex.match(skip, form, pos=offset),
            keywords={name: true_terminals(name) for name in larks_lexer.callback},
        )


def terminal_names(lark: Lark) -> dict[str, str]:
    """What errors call each terminal: its text, as `"("`, or its name in words, as `a number`."""
    names = {END: "the end"}
    rule_of: dict[str, str] = {}  # the first rule that uses each symbol
    for rule in lark.rules:
        for part in rule.expansion:
            rule_of.setdefault(part.name, rule.origin.name)
    for terminal in lark.terminals:
        name, pattern = terminal.name, terminal.pattern
        if name.startswith("__"):  # lark made it up, for a pattern that stands inside a rule
            name = re.sub(r"_(plus|star)_\d+$", "", rule_of.get(name, "token"))
        words = name if name in _ACRONYMS else name.strip("_").lower().replace("_", " ")
        if pattern.type == "str":
            names[terminal.name] = f'"{pattern.value}"'
        elif pattern.value.startswith(words):  # a keyword, with a look at what follows it
            names[terminal.name] = f'"{words}"'
        else:
            article = "an" if words[:1] in "aeioI" else "a"  # an IRI, but a URI
            names[terminal.name] = f"{article} {words}"
    return names
