"""Building the syntax tree: a method for each rule of the grammars.

Lark calls the method that has the name of a rule or alias in common.lark, brace.lark or
indented.lark, as soon as it has parsed one. The arguments are the rule's parts in order, already
built. Keywords and punctuation are dropped unless the rule starts with `!`, and a missing
`[optional]` part is None. A `Name` is a string that knows its position, `at`. tree.py shows the
syntax that each node stands for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lark import Token, Transformer, v_args

from qvr_bridge.errors import Location, ParseError
from qvr_bridge.syntax import tree
from qvr_bridge.syntax.strings import MAX_DIGITS, unquote
from qvr_bridge.syntax.tree import Expression, Name, Option, Pattern

NameTuple = tuple[Name, ...]
Options = tuple[Option, ...]
Expressions = tuple[Expression, ...]

NAMED_CONSTANTS = {"true": True, "false": False, "unit": None}


def constant(text: str, at: Location) -> tree.Constant:
    """The string or the number that a literal spells."""
    if text.startswith('"'):
        return tree.Constant(unquote(text), at=at)
    if len(text) > MAX_DIGITS:
        raise ParseError(f"a number may have at most {MAX_DIGITS} digits", at)
    return tree.Constant(int(text) if text.isdigit() else float(text), at=at)


def _with_names(method: Callable[..., Any], _rule: str, children: list[Any], _meta: Any) -> Any:
    """Call a rule's method with each of Lark's tokens replaced by the `Name` that it carries."""
    return method(*[child.value if isinstance(child, Token) else child for child in children])


@v_args(wrapper=_with_names)
class TreeBuilder(Transformer[Token, Any]):
    """Runs inside the LALR parser, so it never recurses. Every token arrives as a `Name`."""

    def names(self, *items: Any) -> tuple[Any, ...]:
        return items

    # These rules, too, are plain lists of their parts.
    options = bound = scoped = patterns = words = marks = space = steps = names

    def option(self, key: Name, value: Expression | None = None) -> Option:
        return tree.Option(key, value, at=key.at)

    keyword_argument = option

    # Expressions

    def arguments(self, literals: Expressions | None, *others: Expression) -> Expressions:
        """`literals` is a leading run of constants, which the parser hands over as one token."""
        return (*(literals or ()), *others)

    def literal(self, text: Name) -> tree.Constant:
        return constant(text, text.at)

    def variable(self, name: Name) -> Expression:
        if name in NAMED_CONSTANTS:
            return tree.Constant(NAMED_CONSTANTS[name], at=name.at)
        return tree.Variable(name, at=name.at)

    def function(self, parameter: Name, body: Expression) -> Expression:
        return tree.Lambda(parameter, body, at=parameter.at)

    def binary(self, left: Expression, operator: Name, right: Expression) -> Expression:
        return tree.Binary(str(operator), left, right, at=operator.at)

    def unary(self, operator: Name, operand: Expression) -> Expression:
        return tree.Unary(str(operator), operand, at=operator.at)

    def call(self, function: Name, arguments: Expressions) -> Expression:
        return tree.Call(function, arguments, at=function.at)

    def method_call(self, receiver: Expression, method: Name, arguments: Expressions) -> Expression:
        return tree.MethodCall(receiver, method, arguments, at=method.at)

    def index(self, target: Expression, *indices: Expression) -> Expression:
        return tree.Index(target, indices, at=indices[0].at)

    def tuple_of(self, first: Expression, rest: Expressions) -> Expression:
        return tree.TupleOf((first, *rest), at=first.at)

    def list_of(self, bracket: Name, items: Expressions) -> Expression:
        return tree.ListOf(items, at=bracket.at)

    # Signatures

    def signature(
        self, name: Name, parameters: NameTuple | None, *entries: Any
    ) -> tree.Declaration:
        return tree.SignatureDeclaration(name, parameters or (), entries, at=name.at)

    def sort(self, name: Name, kind: Name, options: Options | None) -> tree.SortEntry:
        return tree.SortEntry(name, kind, options or (), at=name.at)

    def vertex_kind(self, name: Name, kind: Name, options: Options | None) -> tree.VertexKindEntry:
        return tree.VertexKindEntry(name, kind, options or (), at=name.at)

    def constructor(self, name: Name, arguments: NameTuple | None, result: Name) -> tree.Node:
        return tree.ConstructorEntry(name, arguments or (), result, at=name.at)

    def binder(self, name: Name, variables: Any, scoped: Any, result: Name) -> tree.Node:
        return tree.BinderEntry(name, variables, scoped, result, at=name.at)

    def binding(self, name: Name, sort: Name, *annotation: Name | None) -> tree.Binding:
        return tree.Binding(name, sort, *annotation, at=name.at)

    plain_binding = binding

    def edge_kind(
        self, name: Name, source: Name, arrow: Name, target: Name, options: Options | None
    ) -> tree.Node:
        return tree.EdgeKindEntry(name, source, target, arrow == "->", options or (), at=name.at)

    # Encoders and decoders

    def signature_use(self, name: Name, arguments: NameTuple | None) -> tree.SignatureUse:
        return tree.SignatureUse(name, arguments or (), at=name.at)

    def encoder(
        self, name: Name, signature: tree.SignatureUse, options: Options | None, *entries: Any
    ) -> tree.Declaration:
        return tree.EncoderDeclaration(name, signature, options or (), entries, at=name.at)

    def factory(self, name: Name, options: Options | None) -> Options:
        """`using F [options]`, as the indented form's `[factory=F, options]`."""
        return (
            self.option(tree.name_at("factory", name.at), self.variable(name)),
            *(options or ()),
        )

    def width(self, sort: Name, width: Expression) -> tree.Width:
        return tree.Width(sort, width, at=sort.at)

    def operation_rule(
        self,
        name: Name,
        parameters: NameTuple | None,
        mode: Any,
        state: Name | None,
        body: Expression,
    ) -> tree.OperationRule:
        return tree.OperationRule(name, parameters or (), mode or "plain", state, body, at=name.at)

    def var_init(
        self, sort: Name, annotation_sort: Name | None, parameter: Name | None, body: Expression
    ) -> tree.VarInitRule:
        return tree.VarInitRule(sort, annotation_sort, parameter, body, at=sort.at)

    def iterations(self, count: tree.Constant) -> tree.Iterations:
        return tree.Iterations(count, at=count.at)

    def init(self, kind: Name, payload: Name, body: Expression) -> tree.GraphRule:
        return tree.GraphRule("init", kind, (payload,), body, at=kind.at)

    def aggregate(self, mode: Name) -> tree.Aggregate:
        return tree.Aggregate(mode, at=mode.at)

    def message(self, kind: Name, *rest: Any) -> tree.GraphRule:
        *parameters, body = rest  # the sender, the receiver, and the payload or None
        return tree.GraphRule("message", kind, tuple(filter(None, parameters)), body, at=kind.at)

    def update(self, kind: Name, state: Name, inbox: Name, body: Expression) -> tree.GraphRule:
        return tree.GraphRule("update", kind, (state, inbox), body, at=kind.at)

    def readout(self, keyword: Name, _arrow: Name, body: Expression) -> tree.Readout:
        return tree.Readout(body, at=keyword.at)

    def decoder(
        self, name: Name, signature: tree.SignatureUse, options: Options | None, *entries: Any
    ) -> tree.Declaration:
        return tree.DecoderDeclaration(name, signature, options or (), entries, at=name.at)

    def head(self, kind: Name, sort: Name | None, parameter: Name, body: Expression) -> tree.Head:
        return tree.Head(kind, sort, parameter, body, at=kind.at)

    # Losses

    def loss(self, name: Name, options: Options | None, body: Expression) -> tree.Declaration:
        return tree.LossDeclaration(name, options or (), body, at=name.at)

    def site(self, kind: Name, *words: Name) -> Expression:
        """`rule R in G`, `chart of G` or `encoder E`, as the indented form's call."""
        match kind, words:
            case "rule", (rule, "in", deduction):
                targets: NameTuple = (rule, deduction)
            case "chart", ("of", deduction):
                targets = (deduction,)
            case _:
                targets = words
        if not targets:  # `global`
            return self.variable(kind)
        return self.call(kind, tuple(map(self.variable, targets)))

    # Deductions

    def deduction(
        self, name: Name, domain: Name, codomain: Name, options: Options | None, *parts: Any
    ) -> tree.Declaration:
        # The brace form writes options among the entries, as in `semiring Viterbi`.
        settings = tuple(part for part in parts if isinstance(part, tree.Option))
        entries = tuple(part for part in parts if not isinstance(part, tree.Option))
        return tree.DeductionDeclaration(
            name, domain, codomain, (options or ()) + settings, entries, at=name.at
        )

    def atoms(self, names: NameTuple) -> tree.AtomsEntry:
        return tree.AtomsEntry(names, at=names[0].at)

    def rule(
        self, name: Name, premises: tuple[Pattern, ...], conclusion: Pattern, marks: Options | None
    ) -> tree.DeductionRule:
        return tree.DeductionRule(name, premises, conclusion, marks or (), at=name.at)

    def lexicon_entry(
        self,
        words: NameTuple,
        category: Pattern | tree.AnyAtom,
        form: Pattern,
        marks: Options | None,
    ) -> tree.LexiconEntry:
        texts = tuple(map(unquote, words))
        return tree.LexiconEntry(texts, category, form, marks or (), at=words[0].at)

    def any_atom(
        self, first: Name, names: NameTuple = (), _close: Name | None = None
    ) -> tree.AnyAtom:
        """`*`, or `{names}`. `first` is the star or the opening brace."""
        return tree.AnyAtom(names, at=first.at)

    def pattern_name(self, name: Name) -> Pattern:
        return tree.Variable(name, at=name.at)

    def compound(self, functor: Name, arguments: tuple[Pattern, ...]) -> Pattern:
        return tree.CompoundPattern(str(functor), arguments, at=functor.at)

    def slashed(self, result: Pattern, slash: Name, argument: Pattern) -> Pattern:
        """The category `X/Y`, or its like with a backslash."""
        return self.compound(slash, (result, argument))

    # Programs

    def object(self, name: Name, space: Name, *sizes: tree.Constant) -> tree.Declaration:
        counts = tuple(size.value for size in sizes if isinstance(size.value, int))
        if len(counts) != len(sizes):
            raise ParseError("the sizes of an object are whole numbers", sizes[0].at)
        return tree.ObjectDeclaration(name, space, counts, at=name.at)

    def program(self, name: Name, inputs: NameTuple | None, *parts: Any) -> tree.Declaration:
        """`parts` are the domain, the codomain, the steps and the result."""
        return tree.ProgramDeclaration(name, inputs or (), *parts, at=name.at)

    def draw(self, kind: Name, name: Name, family: Name, *arguments: Option) -> tree.Draw:
        return tree.Draw(kind == "observe", name, family, arguments, at=name.at)

    def let(self, name: Name, value: Expression) -> tree.Let:
        return tree.Let(name, value, at=name.at)

    def score(self, name: Name, value: Expression) -> tree.ScoreStep:
        return tree.ScoreStep(name, value, at=name.at)

    def export(self, name: Name) -> tree.Declaration:
        return tree.Export(name, at=name.at)
