"""A lark grammar as a parser that keeps within limits.

lark compiles the grammar, and its callbacks shape the tree. The loop over its tables is here,
because lark's own cannot stop a pattern that backtracks for ever, and is slower.

It is the usual LALR(1) loop, with a stack of states and one of values. By the state and the next
token's *terminal* (its kind), the table says either to shift the token onto the stack, or to reduce
the top values by a rule. The rule's *shaper*, which is lark's callback, then makes them one node.
Each state has its own lexer, for just the terminals that may come there.

>>> Parser("sums.lark", 'start: NUMBER "+" NUMBER \\n NUMBER: /[0-9]+/').parse("1+2").children
['1', '2']
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

from logic.corpus.limits import MAX_PARSER_STEPS, MAX_POSITIONS, MAX_TOKEN_SECONDS, too_deep
from logic.corpus.memo import Memo
from logic.corpus.notations._compiling import compiling
from logic.corpus.notations._lexer import END, Lexer, terminal_names
from logic.corpus.notations._messages import expected, quote
from logic.errors import CorpusError, LimitError

_MAX_STACK = 2 * MAX_POSITIONS


@dataclass(frozen=True, slots=True)
class _Reduce:
    """The action that replaces the top `length` values by one for this rule."""

    rule: str
    length: int
    #: None if the rule's one child stays as its value.
    shaper: Callable[[list[Any]], Any] | None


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
            self._lexers = _lexers_by_state(lark, is_lazy=is_shipped)
        self._terminal_names = terminal_names(lark)
        frontend: Any = lark.parser
        table, shapers = frontend.parser.parser.parse_table, frontend.parser.parser.callbacks
        self._start_state = table.start_states["start"]
        self._end_state = table.end_states["start"]
        #: `[state][terminal]` is a `_Reduce`, or else the state to shift to. `[state][rule]` is the
        #: state to go to once that rule has been reduced.
        self._actions = _action_table(table.states, shapers)

    def parse(self, form: str) -> Any:
        """The tree that lark would give, with plain strings for tokens, or else a lone token."""
        actions, lexers, state = self._actions, self._lexers, self._start_state
        states = [state]
        values: list[Any] = []  # one for each state but the first
        terminal = ""  # of the next token, once that has been read
        offset = 0  # in the form, where the shifted tokens end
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
                if terminal in keywords:  # such as NAME, whose text "let" is the terminal LET
                    terminal = keywords[terminal][text]
                elif not text:  # only the end of the form is empty
                    terminal = END
            action = actions[state].get(terminal)
            if type(action) is int:  # shift the token
                state, terminal, offset = action, "", token.end()
                values.append(text)
                if len(values) > _MAX_STACK:
                    raise too_deep()
            elif action is not None:  # reduce by a rule
                if shaper := action.shaper:
                    first_child = len(values) - action.length
                    values[first_child:] = (shaper(values[first_child:]),)
                    del states[first_child + 1 :]
                else:
                    states.pop()
                state = actions[states[-1]][action.rule]
                if state == self._end_state and terminal == END:
                    return values[-1]
            else:
                raise self._unexpected(states, form, offset)
            states.append(state)
        raise LimitError(f"parsing takes more than {MAX_PARSER_STEPS:,} steps, which is the limit")

    def _unexpected(self, states: list[int], form: str, offset: int) -> CorpusError:
        """The error that lists what could have stood at this offset."""
        names = self._terminal_names
        choices = {name for terminal, name in names.items() if self._accepts(states, terminal)}
        place = self._lexers[states[-1]].skip(form, offset).end()
        return expected(sorted(choices) or ["the end"], form, place)

    def _accepts(self, states: list[int], terminal: str) -> bool:
        """Whether a terminal can come next: whether the reductions for it lead to its shift.

        The table alone does not tell, since a state also lists terminals that fit only elsewhere.
        """
        states = states.copy()
        for _ in range(_MAX_STACK):
            action = self._actions[states[-1]].get(terminal)
            if not isinstance(action, _Reduce):
                return action is not None
            del states[len(states) - action.length :]
            states.append(self._actions[states[-1]][action.rule])
            if states[-1] == self._end_state and terminal == END:
                return True
        return False

    def _too_slow(self, rest: str) -> LimitError:
        return LimitError(
            f"a pattern of {self._path} takes more than {MAX_TOKEN_SECONDS} s at {quote(rest)}, "
            "which is the limit",
            hint="look for a repetition inside a repetition in one of its terminals",
        )


def _lexers_by_state(lark: Lark, *, is_lazy: bool) -> dict[int, Lexer]:
    """Each state's lexer. If `is_lazy`, it is compiled when it is first looked up."""
    frontend: Any = lark.parser
    larks_lexers = frontend.lexer.lexers
    # A Memo is a dict that computes a value when it is first indexed. Many states share a lexer.
    converted = Memo(Lexer.of)
    if is_lazy:
        return Memo(lambda state: converted[larks_lexers[state]])
    return {state: converted[larks_lexer] for state, larks_lexer in larks_lexers.items()}


def _action_table(larks_states: Any, shapers: Any) -> dict[int, dict[str, Any]]:
    """lark's table, in which an action is `(Shift, state)` or `(Reduce, rule)`, in our terms."""
    reductions = {
        rule: _Reduce(
            str(rule.origin.name), len(rule.expansion), None if _passes_on(rule) else shaper
        )
        for rule, shaper in shapers.items()
    }
    return {
        state: {
            symbol: target if kind is Shift else reductions[target]
            for symbol, (kind, target) in actions.items()
        }
        for state, actions in larks_states.items()
    }


def _passes_on(rule: Any) -> bool:
    """Whether a rule's tree is just its one child's, as in `?term: call`."""
    if not rule.options.expand1 or rule.alias or rule.options.empty_indices:
        return False
    if len(rule.expansion) != 1:
        return False
    [part] = rule.expansion
    return not part.is_term and not part.name.startswith("_")  # lark inlines a rule named _…
