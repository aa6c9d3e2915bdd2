"""The spec's equations, transcribed: one term at a time, by recursion, on a model's own weights."""

import math
from functools import cache

import torch

from qvr_bridge import Term
from qvr_bridge.terms import word_key


def network(net, x):
    if isinstance(net, torch.nn.Linear):
        return net.weight @ (x / max(1, x.abs().max() / 100)) + net.bias
    return net.output.weight @ torch.tanh(net.hidden.weight @ x + net.hidden.bias) + net.output.bias


def waves(level, width):
    angles = [2 * level * 100 ** (-i / width) for i in range(width)]
    values = [math.cos(angle) if i % 2 else math.sin(angle) for i, angle in enumerate(angles)]
    return torch.tensor(values, dtype=torch.float64)


def place_of(word, vocabulary):
    return list(map(word_key, vocabulary)).index(word_key(word))


def encode(encoder, term, sort, context=()):
    """`context` has (sort, vector) pairs, with index 0 first."""
    signature = encoder.signature

    def default(rule, arguments):
        if not arguments:
            return rule.network.vector
        vectors = []
        for place, (argument, its_sort, scope) in enumerate(arguments):
            vector = encode(encoder, argument, its_sort, scope)
            if signature.sorts[its_sort].kind == "index":
                index = argument.args[0] if isinstance(argument, Term) else argument
                vector = rule.projections[f"{place} {scope[index][0]}"](vector)
            vectors.append(vector)
        return network(rule.network, torch.cat(vectors))

    if not isinstance(term, Term):
        if signature.sorts[sort].kind == "index":
            return context[term][1]
        return encoder.embeddings[sort].blocks[0][place_of(term, signature.sorts[sort].vocab)]
    if term.op == "BoundVar":
        return context[term.args[0]][1]
    op, inner = signature.operations[term.op], context
    for variable in op.variables:
        if (place := variable.annotation) is None:
            vector = default(encoder.variables[variable.sort], [])
        else:
            rule = encoder.variables[f"{variable.sort} from {op.arguments[place]}"]
            vector = default(rule, [(term.args[place], op.arguments[place], context)])
        inner = ((variable.sort, vector + waves(len(inner), len(vector))), *inner)
    scopes = [context] * op.first_scoped + [inner] * len(term.args)
    return default(encoder.rules[op.name], list(zip(term.args, op.arguments, scopes, strict=False)))


class Scorer:
    def __init__(self, decoder):
        self.decoder = decoder
        self.signature = decoder.signature
        self.finishes = cache(self.finishes)

    def finishes(self, sort, budget, scope):
        kind = self.signature.sorts[sort].kind
        if kind != "object":
            return kind == "data" or bool(scope)
        operations = self.signature.productions(sort)
        return budget >= 0 and (
            sort in scope or any(self.offers(op, budget, scope) for op in operations)
        )

    def offers(self, op, budget, scope):
        inner = scope | {variable.sort for variable in op.variables}
        return all(
            self.finishes(sort, budget - 1, inner if place >= op.first_scoped else scope)
            for place, sort in enumerate(op.arguments)
        )

    def select(self, sort, vector, index, context, any_sort):
        head = self.decoder.select[sort]
        logits = {}
        for i, (its_sort, entry) in enumerate(context):
            if not any_sort and its_sort == sort and not list(head.parameters()):
                key = entry + waves(len(context) - 1 - i, len(vector))
                logits[i] = vector @ key / math.sqrt(len(vector))
            elif any_sort or its_sort == sort:
                key = head.entry_keys[f"{its_sort} {len(entry)}"](entry)
                key = key + head.level_key(waves(len(context) - 1 - i, len(vector)))
                logits[i] = head.query(vector) @ key
        return logits[index] - torch.stack(list(logits.values())).logsumexp(0)

    def score(self, term, sort, vector, budget, context=()):
        decoder, declared = self.decoder, self.signature.sorts[sort]
        never = torch.tensor(-math.inf, dtype=torch.float64)
        scope = frozenset(its_sort for its_sort, _ in context)
        if declared.kind != "object":
            bare, variable = 0, never
            if sort in scope:
                bare, variable = decoder.structure[sort](vector[None])[0].log_softmax(0)
            if isinstance(term, Term):
                return variable + self.select(sort, vector, term.args[0], context, False)
            if declared.kind == "index":
                return bare + self.select(sort, vector, term, context, True)
            words = decoder.primitive[sort](vector).log_softmax(0)
            return bare + words[place_of(term, declared.vocab)]
        operations = self.signature.productions(sort)
        names = [op.name for op in operations] + ["BoundVar"]
        offered = [self.offers(op, budget, scope) for op in operations] + [sort in scope]
        if budget < 0 or not offered[names.index(term.op)]:
            return never
        logits = decoder.structure[sort](vector)
        total = logits[names.index(term.op)] - logits[torch.tensor(offered)].logsumexp(0)
        if term.op == "BoundVar":
            return total + self.select(sort, vector, term.args[0], context, False)
        op, inner = self.signature.operations[term.op], context
        if not op.arguments:
            return total
        children = decoder.factor[op.name](vector).split([decoder.widths[s] for s in op.arguments])
        for variable in op.variables:
            blank = torch.zeros(decoder.widths[variable.sort], dtype=torch.float64)
            entry = blank if variable.annotation is None else children[variable.annotation]
            inner = ((variable.sort, entry), *inner)
        for place, (argument, its_sort) in enumerate(zip(term.args, op.arguments, strict=True)):
            scope = inner if place >= op.first_scoped else context
            total = total + self.score(argument, its_sort, children[place], budget - 1, scope)
        return total


def encode_graph(encoder, vertices, edges, vertex_codes=False):
    passing, signature = encoder.graph, encoder.signature
    states = [passing.init[kind].table([payload])[0] for kind, payload in vertices]
    for _ in range(passing.iterations):
        inbox = [[] for _ in vertices]
        for kind, source, target, *payload in edges:
            ways = [(source, target), (target, source)]
            carried = [passing.edge_payloads[kind].table(payload)[0]] if payload else []
            for sender, receiver in ways[: 1 if signature.edge_kinds[kind].directed else 2]:
                net = passing.message[f"{kind} from {vertices[sender][0]}"]
                inputs = torch.cat([states[sender], states[receiver], *carried])
                inbox[receiver].append(network(net, inputs))
        aggregate = {"mean": torch.mean, "sum": torch.sum, "max": torch.amax}[passing.aggregate]
        states = [
            passing.update[kind].cell(aggregate(torch.stack(got or [0 * state]), 0), state)
            for (kind, _), state, got in zip(vertices, states, inbox, strict=True)
        ]
    if vertex_codes:
        return states
    kinds, pool = list(signature.vertex_kinds), passing.readout
    pairs = zip(vertices, states, strict=True)
    rows = torch.stack([pool.projections[kinds.index(kind)](state) for (kind, _), state in pairs])
    return {"mean": rows.mean(0), "sum": rows.sum(0), "max": rows.amax(0)}[pool.mode]
