"""The typing rules as the specification states them: recursive, and with no solver.

A context is a tuple of sorts whose last is index 0.
"""

from itertools import product

from qvr_bridge import Term, bound_var


def has_sort(signature, context, term, sort):
    declared = signature.sorts[sort]
    if not isinstance(term, Term):
        if declared.kind == "index":
            return type(term) is int and 0 <= term < len(context)
        return declared.kind == "data" and (
            declared.vocab is None or repr(term) in map(repr, declared.vocab)
        )
    if term.op == "BoundVar":
        if len(term.args) != 1 or type(index := term.args[0]) is not int:
            return False
        return 0 <= index < len(context) and context[-1 - index] == sort
    operation = signature.operations.get(term.op)
    if operation is None or operation.result != sort or len(term.args) != len(operation.arguments):
        return False
    return all(
        has_sort(signature, inner, argument, wanted)
        for argument, (inner, wanted) in zip(term.args, premises(operation, context), strict=True)
    )


def premises(operation, context):
    """The context and the sort of each argument."""
    annotations = sum(variable.annotation is not None for variable in operation.variables)
    extended = (*context, *(variable.sort for variable in operation.variables))
    return [
        (context if slot < annotations else extended, sort)
        for slot, sort in enumerate(operation.arguments)
    ]


def all_terms(signature, context, sort, depth):
    """Every term of at most this depth. An open vocabulary gives one word."""
    declared = signature.sorts[sort]
    if declared.kind == "object" and depth < 0:
        return
    yield from (bound_var(index) for index, name in enumerate(context[::-1]) if name == sort)
    if declared.kind == "data":
        yield from declared.vocab or ["any"]
    if declared.kind == "index":
        yield from range(len(context))
    for operation in signature.productions(sort):
        choices = [all_terms(signature, *goal, depth - 1) for goal in premises(operation, context)]
        yield from (Term(operation.name, arguments) for arguments in product(*choices))
