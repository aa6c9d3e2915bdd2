"""A theory's relations in a pyDatalog context of their own.

A *theory* is the rules over two corpora, which clingo derives. Here its predicates become facts in
pyDatalog, so that users can write clauses over them in Python. pyDatalog has no public way to keep
two contexts or to load facts on demand, so `_make_current` and `_Registry` reach into it.

>>> from logic import Study, demo_paths
>>> datalog = Study(*demo_paths()).datalog("last")
>>> datalog.load("agent(Word) <= seen('agent', Word)")
>>> ("Ines",) in datalog.ask("agent(Word)")
True

An *address* is a path of labels in a tree. The rules' sigma gives each a *class*, and their tau
gives each word a *kind*. Both are arbitrary clingo terms.
"""

from __future__ import annotations

import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

from pyDatalog import pyDatalog, pyEngine, pyParser
from pyDatalog.Logic import Logic

from logic.errors import RuleError
from logic.solver.statement import Help
from logic.solver.terms import Compound, Value, term
from logic.theory.datalog_syntax import check_caller, check_text
from logic.theory.theory import Theory

_QUERY_FILES = ("queries/order.lp", "queries/support.lp", "queries/relations.lp")
#: What the rule files' comments call an argument that is a class of addresses or of words.
_CLASS_NAMES = frozenset({"Class", "Lower", "Kind"})


class Datalog:
    """Clauses and queries in pyDatalog, over the relations of one theory. See `Study.datalog`.

    A relation is loaded when a clause or a query first names it. Addresses are paths, constants
    are strings, and a term such as word("cake") is the tuple ("word", "cake").

    pyDatalog keeps one current context for each thread. `with` makes this one current and then
    restores the previous one; meanwhile other threads wait for it.
    """

    def __init__(self, theory: Theory, *, derived: bool = True) -> None:
        self._theory = theory.extended(*_QUERY_FILES)
        documented = dict(entry for file in self._theory.files for entry in file.help.items())
        defined = set(theory.database.base)  # the facts
        if derived:
            defined.update(self._theory.program.definitions)
        #: What can be named, such as "seen/2", with its parameters and its meaning.
        self.relations: dict[str, Help] = {
            str(predicate): text for predicate, text in documented.items() if predicate in defined
        }
        self._lock = threading.RLock()
        #: The contexts that were current before each `with` that is still open.
        self._outer: list[Any] = []
        outer = _make_current(None)  # or `Logic()` would replace the caller's context
        try:
            self._logic = Logic()
            registry = _Registry(self._logic.Pred_registry)
            registry.unloaded, registry.load = set(self.relations), self._load_relation
            self._logic.Pred_registry = registry
        finally:
            _make_current(outer)

    def __enter__(self) -> Self:
        self._become_current()
        return self

    def __exit__(self, *_: object) -> None:
        _make_current(self._outer.pop())
        self._lock.release()

    def _become_current(self) -> None:
        self._lock.acquire()
        self._outer.append(_make_current(self._logic))

    @staticmethod
    def terms(names: str) -> tuple[Any, ...]:
        """pyDatalog terms for names such as "verdict, Line", for use inside `with`."""
        return tuple(map(pyParser.Term, re.findall(r"\w+", names)))

    def load(self, clauses: str) -> None:
        """Add facts and clauses in pyDatalog's syntax. The text is run as Python."""
        # Without this, a relation such as `type` would be Python's built-in of that name.
        names = [*pyDatalog.ATOMS, *(relation.partition("/")[0] for relation in self.relations)]
        if clauses.strip():
            self._run(pyParser.load, clauses, {name: pyParser.Term(name) for name in names})

    def ask(self, query: str) -> set[tuple[Any, ...]]:
        """The values of a query's variables, in the order in which it first names them.

        A query without variables gives {()} if it holds. The text is run as Python.
        """
        answer = self._run(pyParser.ask, query.strip())
        if answer is None:
            return set()
        return {()} if answer.answers is True else set(answer.answers)

    def _run(self, function: Callable[..., Any], text: str, *arguments: object) -> Any:
        """Pass a text to one of pyDatalog's functions, in this context."""
        check_text(text)
        self._become_current()
        try:
            return function(text, *arguments)
        except SyntaxError as error:
            raise RuleError(error.msg, file="<datalog>", line=error.lineno) from None
        except (pyDatalog.DatalogError, AttributeError) as error:
            # pyDatalog reports a predicate without a definition as an AttributeError.
            raise RuleError(str(getattr(error, "value", error))) from error
        finally:
            self.__exit__()

    def _load_relation(self, relation: str) -> None:
        """Give pyDatalog the atoms of a relation such as "seen/2", as clingo derives them."""
        name, parameters = relation.partition("/")[0], self.relations[relation].parameters
        converters = [
            self._class if parameter in _CLASS_NAMES else self._plain for parameter in parameters
        ]
        rows = [
            [
                pyEngine.Term_of(convert(value))
                for convert, value in zip(converters, row, strict=True)
            ]
            for row in self._theory.terms(name, len(parameters))
        ]
        predicate = pyEngine.insert(pyEngine.Pred(name, len(parameters)))
        predicate.prearity = len(parameters)  # it is a relation, and no function such as f[X]
        for row in rows:
            pyEngine.assert_(pyEngine.Clause(pyEngine.Literal(predicate, row), []))

    def _plain(self, value: Value) -> Hashable:
        """A clingo term as numbers, strings and tuples."""
        if isinstance(value, Compound):
            value = self._theory.encoding.readable(value)
        if not isinstance(value, Compound):
            return value
        arguments = tuple(map(self._plain, value.arguments))
        if not value.name:
            return arguments
        return (value.name, *arguments) if arguments else value.name

    def _class(self, value: Value) -> Hashable:
        """Like `_plain`, but two classes of addresses or kinds of words never become equal."""
        return self._look_alikes.get(value) or self._plain(value)

    @cached_property
    def _look_alikes(self) -> dict[Value, str]:
        """Classes that `_plain` would confuse, such as root and "root", in clingo's spelling."""
        spellings: dict[Value, str] = {}
        for function in ("sigma", "tau"):
            alike = defaultdict(set)
            for _, value in self._theory.terms(function, 2):
                alike[self._plain(value)].add(value)
            for values in alike.values():
                if len(values) > 1:
                    spellings |= {value: term(value) for value in values}
        return spellings


class _Registry(WeakValueDictionary[str, Any]):
    """pyDatalog's table of predicates, made to load a relation when it is first looked up.

    pyDatalog consults this table for every literal that is written, so this is also where the
    statement that writes it is checked.
    """

    unloaded: set[str]
    load: Callable[[str], None]

    def get(self, key: str, default: Any = None) -> Any:
        check_caller(sys._getframe(1))
        if key in self.unloaded:
            self.unloaded.remove(key)
            try:
                self.load(key)
            except BaseException:  # an interrupted relation must not pass for a whole one
                self.unloaded.add(key)
                raise
        return super().get(key, default)


def _make_current(logic: Any) -> Any:
    """Give this thread another context, or none, and return the one that it had.

    `Logic(logic)` would install a copy, and lose what is added to it.
    """
    previous = vars(Logic.tl).pop("logic", None)
    if logic is not None:
        Logic.tl.logic = logic
    vars(pyEngine.Fresh_var.tl).setdefault("counter", 0)
    pyParser.clear()
    return previous
