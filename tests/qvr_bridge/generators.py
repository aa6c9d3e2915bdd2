"""Seeded random signatures, terms and mutations."""

import json
from pathlib import Path

from qvr_bridge import Term, bound_var, make_term, read_declarations, resolve

CASES = Path(__file__).parent / "cases"
EXAMPLES = Path(__file__).parents[2] / "examples" / "qvr"
LISTABLE_WORDS = ["a", "b", "1", "", 'say "hi"', "naïve", 0, 1, 2, 1.0, -0.5, 2**40]
WORDS = [*LISTABLE_WORDS, True, False, b"a", "nul\0", "\ud800", float("nan"), float("-inf")]


def case_signature(case, name=None):
    signatures = read_declarations(CASES / f"{case}.qvr").signatures
    return signatures[name] if name else next(iter(signatures.values()))


def random_source(rng, *, closed=False):
    """The text of a signature S, in which some sorts may have no terms."""
    objects = [f"O{n}" for n in range(rng.randint(1, 3))]
    data = [f"D{n}" for n in range(rng.randint(0, 2))]
    indices = ["I"] * rng.randint(0, 1)
    sorts = objects * 2 + data + indices
    lines = ["signature S", " sorts", *(f"  {name} : object [dim=4]" for name in objects)]
    for name in data:
        words = json.dumps(rng.sample(LISTABLE_WORDS, rng.randint(1, 2)))
        vocab = f", vocab={words}" if closed or rng.random() < 0.7 else ""
        lines.append(f"  {name} : data [dim=4{vocab}]")
    lines += [f"  {name} : index" for name in indices]
    lines.append(" constructors")
    for number in range(rng.randint(2, 6)):
        arguments = ", ".join(rng.choices(sorts, k=rng.choice([0, 0, 1, 1, 2, 3])))
        lines.append(f"  C{number} : {arguments} -> {rng.choice(objects)}")
    for number in range(rng.randint(0, 2)):
        variables = [
            f"x{n} : {rng.choice(sorts)}" + rng.choice(["", f" : t{n} : {rng.choice(sorts)}"])
            for n in range(rng.randint(1, 3))
        ]
        scoped = [f"b{n} : {rng.choice(sorts)}" for n in range(rng.randint(1, 2))]
        binder = f"binds ({', '.join(variables)}) in ({', '.join(scoped)})"
        lines += [" binders", f"  B{number} : {binder} -> {rng.choice(objects)}"]
    return "\n".join(lines)


def random_signature(rng, **options):
    return resolve(random_source(rng, **options)).signatures["S"]


def random_term(rng, signature, sort, context=(), depth=4):
    """A term that is well formed unless it ran into a dead end. The context ends with index 0."""
    kind, vocab = signature.sorts[sort].kind, signature.sorts[sort].vocab
    matching = [index for index, name in enumerate(reversed(context)) if name == sort]
    if matching and (rng.random() < 0.4 or depth <= 0):
        return bound_var(rng.choice(matching))
    if kind == "data":
        return rng.choice(vocab or WORDS)
    if kind == "index":
        return rng.randrange(max(1, len(context)))
    operations = signature.productions(sort)
    if depth <= 0:
        operations = [op for op in operations if not op.arguments]
    if not operations:
        return bound_var(0)
    op = rng.choice(operations)
    inner = (*context, *(variable.sort for variable in op.variables))
    arguments = [
        random_term(rng, signature, name, inner if slot >= op.first_scoped else context, depth - 1)
        for slot, name in enumerate(op.arguments)
    ]
    return make_term(op.name, *arguments)


def mutated(rng, signature, term):
    """A term with one random change."""
    if isinstance(term, Term) and term.args and rng.random() < 0.7:
        arguments = list(term.args)
        slot = rng.randrange(len(arguments))
        arguments[slot] = mutated(rng, signature, arguments[slot])
        return Term(term.op, arguments)
    changes = [
        rng.choice(WORDS),
        bound_var(rng.randint(-1, 3)),
        random_term(rng, signature, rng.choice(list(signature.sorts)), depth=2),
    ]
    if isinstance(term, Term):
        changes += [
            Term(rng.choice([*signature.operations, "Nope", "BoundVar", "Data"]), term.args),
            Term(term.op, term.args[:-1]),
            Term(term.op, (*term.args, *term.args[:1])),
            Term(term.op, term.args[::-1]),
        ]
    return rng.choice(changes)
