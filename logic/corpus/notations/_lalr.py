"""A lark grammar as a parser that keeps within limits.

lark compiles the grammar, and its callbacks shape the tree. The loop over its tables is here,
because lark's own cannot stop a pattern that backtracks for ever, and is slower.

It is the usual LALR(1) loop, with a stack of states and one of values. By the state and the next
token, the table says either to shift the token onto the stack, or to reduce the top values by a
rule. The rule's shaper, which is lark's callback, then makes them one node. Each state has its own
lexer, for just the terminals that may come there. A lexer is one pattern, run with a timeout.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import regex
from lark import Lark, Token
from lark.parsers.lalr_analysis import Shift

from logic.corpus.limits import (
    MAX_PARSER_STEPS,
    MAX_POSITIONS,
    MAX_TOKEN_SECONDS,
    too_deep,
)
from logic.corpus.memo import Memo
from logic.corpus.notations._compiling import compiling
from logic.corpus.notations._messages import expected, quote
from logic.errors import CorpusError, LimitError

_END = "$END"
_END_GROUP = "_end"  # no terminal's name has small letters

_ACRONYMS = ("IRI", "URI")


class _Lexer(NamedTuple):
    """What finds the next token, in the states that expect the same terminals."""

    #: Matches ignored text and then a token, in a group that is named after its terminal.
    match: Callable[..., Any]
    #: Matches only the ignored text, to place an error after it.
    skip: Callable[..., Any]
    #: For a terminal whose pattern also fits keywords, the terminal of each text.
    keywords: dict[str, Memo[str, str]]


class Parser:
    """A compiled grammar. A method of `rewriter` builds the nodes of the rule with its name.

    A user's patterns are all compiled at once, so that a fault in one is blamed on the grammar. If
    `is_shipped`, each is compiled when it is first needed, which halves SPARQL's start-up time.
    """

    def __init__(
        self, path: str, text: str, rewriter: Any = None, *, is_shipped: bool = False
    ) -> None:
        self._path = path
        with nullcontext() if is_shipped else compiling(path, text):
            lark = Lark(text, parser="lalr", regex=True, source_path=path, transformer=rewriter)
            frontend: Any = lark.parser
            larks_lexers = frontend.lexer.lexers  # by state
            # A Memo computes a value when it is first indexed. Many states share one lexer.
            converted = Memo(_lexer)
            self._lexers: Memo[int, _Lexer] = Memo(lambda state: converted[larks_lexers[state]])
            if not is_shipped:
                self._lexers.update({state: converted[old] for state, old in larks_lexers.items()})
        self._terminal_names = _terminal_names(lark)
        table, shapers = frontend.parser.parser.parse_table, frontend.parser.parser.callbacks
        self._start, self._end = table.start_states["start"], table.end_states["start"]
        rules = {
            rule: (str(rule.origin.name), len(rule.expansion), None if _passes_on(rule) else shaper)
            for rule, shaper in shapers.items()
        }
        #: By state and symbol: the state to shift to, or a rule's name, length and shaper.
        self._actions: dict[int, dict[str, Any]] = {
            state: {symbol: to if how is Shift else rules[to] for symbol, (how, to) in row.items()}
            for state, row in table.states.items()
        }

    def parse(self, form: str) -> Any:
        """The tree that lark would give, with plain strings for tokens, or else a lone token."""
        actions, lexers, state, end = self._actions, self._lexers, self._start, self._end
        states = [state]
        values: list[Any] = []
        terminal, offset = "", 0  # the next token's kind, once it is read, and where it starts
        for _ in range(MAX_PARSER_STEPS):
            if not terminal:
                match, _, keywords = lexers[state]
                try:
                    # The end, partial, concurrent and timeout, by position for the sake of speed.
                    token = match(form, offset, None, False, False, MAX_TOKEN_SECONDS)
                except (TimeoutError, MemoryError):
                    raise self._too_slow(form[offset:]) from None
                if not token:
                    raise self._unexpected(states, form, offset)
                terminal = token.lastgroup
                text = token[terminal]
                if terminal in keywords:
                    terminal = keywords[terminal][text]
                elif not text:
                    terminal = _END
            action = actions[state].get(terminal)
            if type(action) is int:  # shift the token
                state, terminal, offset = action, "", token.end()
                values.append(text)
                if len(values) > 2 * MAX_POSITIONS:
                    raise too_deep()
            elif action:  # reduce by a rule
                rule, length, shaper = action
                if shaper:
                    cut = len(values) - length
                    values[cut:] = (shaper(values[cut:]),)
                    del states[cut + 1 :]
                else:  # the rule's one child stays as its value
                    states.pop()
                state = actions[states[-1]][rule]
                if state == end and terminal == _END:
                    return values[-1]
            else:
                raise self._unexpected(states, form, offset)
            states.append(state)
        raise LimitError(f"parsing takes more than {MAX_PARSER_STEPS:,} steps, which is the limit")

    def _unexpected(self, states: list[int], form: str, offset: int) -> CorpusError:
        names = self._terminal_names
        choices = {name for terminal, name in names.items() if self._accepts(states, terminal)}
        place = self._lexers[states[-1]].skip(form, offset).end()
        return expected(sorted(choices) or ["the end"], form, place)

    def _accepts(self, states: list[int], terminal: str) -> bool:
        """Whether a terminal can come next. A state also lists some that fit only elsewhere."""
        states = states.copy()
        for _ in range(2 * MAX_POSITIONS):
            action = self._actions[states[-1]].get(terminal)
            if not isinstance(action, tuple):
                return action is not None
            rule, length, _ = action
            del states[len(states) - length :]
            states.append(self._actions[states[-1]][rule])
            if states[-1] == self._end and terminal == _END:
                return True
        return False

    def _too_slow(self, rest: str) -> LimitError:
        return LimitError(
            f"a pattern of {self._path} takes more than {MAX_TOKEN_SECONDS} s at {quote(rest)}, "
            "which is the limit",
            hint="look for a repetition inside a repetition in one of its terminals",
        )


def _terminal_names(lark: Lark) -> dict[str, str]:
    """What messages call each terminal: its text, or else its name or its rule's, in words."""
    names = {_END: "the end"}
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
            names[terminal.name] = f"{'an' if words[:1] in 'aeioI' else 'a'} {words}"
    return names


def _passes_on(rule: Any) -> bool:
    """Whether a rule's tree is just its one child's, as in `?term: call`."""
    if not rule.options.expand1 or rule.alias or rule.options.empty_indices:
        return False
    if len(rule.expansion) != 1:
        return False
    [part] = rule.expansion
    return not part.is_term and not part.name.startswith("_")  # lark inlines a rule named _…


def _lexer(lexer: Any) -> _Lexer:
    """One pattern for what is ignored and the token after it, with lark's order of preference."""
    tokens: dict[str, str] = {}
    ignored = []
    for terminal in lexer.scanner.terminals:
        pattern = terminal.pattern.to_regexp()
        if terminal.name not in lexer.ignore_types:
            tokens[terminal.name] = pattern
        else:  # it is ignored only where no token that lark prefers would match
            ignored.append(f"(?!{'|'.join(tokens.values())})(?:{pattern})" if tokens else pattern)
    skip = f"(?:{'|'.join(ignored)})*+" if ignored else ""
    groups = "|".join(
        f"(?P<{name}>{text})" for name, text in [*tokens.items(), (_END_GROUP, r"\Z")]
    )

    def keywords(name: str) -> Memo[str, str]:
        return Memo(lambda text: lexer.callback[name](Token(name, text)).type)

    return _Lexer(
        regex.compile(f"{skip}(?:{groups})").match,
        lambda form, offset: regex.match(skip, form, pos=offset),
        {name: keywords(name) for name in lexer.callback},
    )
