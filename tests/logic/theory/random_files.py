"""Users' rule files, made at random over all that docs/collapses.md lets them read."""

import random

from logic import CollapseText
from logic.corpus import parse_form
from tests import reference

LABELS = ["agent", "theme", "nmod_in", "ccomp"]
WORDS = ["cat", "dog", "see", "owl", "run"]

# Conditions on an address A, a word W, a class C, a kind K and a node N. Helpers may be named too.
ON_ADDRESS = [
    "root(A)",
    "train_address(A)",
    'last(A, "{label}")',
    'last(A, L), subtype(L, "nmod")',
    'child(P, _, A), last(P, "{label}")',
    'child(A, "{label}", _)',
    'path(A, "{label}")',
    'path(A, T), T < "{label}"',
    "depth(A, D), D > {small}",
    'prefix(P, A), last(P, "{label}")',
    "#count {{ B : prefix(A, B) }} > {small}",
    "#count {{ L : child(A, L, B), train_address(B) }} = {small}",
    "Some = addr({small}), prefix(Some, A)",
]
ON_WORD = [
    'W = "{word}"',
    'W < "{word}"',
    'attr(W, "category", "noun")',
    "attr(W, Key, V), attr(Other, Key, V), Other < W",
    "#count {{ V : word(V), V < W }} > {small}",
]
ON_CLASS = [
    "last(_, C)",
    'subtype(C, "nmod")',
    "sigma(B, C), train_address(B), depth(B, {small})",
    "#count {{ B : sigma(B, C) }} > {small}",
    'sigma(B, C), under(_, _, B, "{word}")',
]
ON_KIND = [
    'tau("{word}", K)',
    "#count {{ V : tau(V, K) }} > 1",
    "tau(V, K), beside(_, V, _, _, _, _)",
]
ON_NODE = [
    "gap(N)",
    "top(N, N)",
    "corefers(N, _)",
    "token(N, I), I > {small}",
    "head(N, H), token(N, I), token(H, J), I < J",
    "corefers(N, M), head(M, H), head(N, G), H != G",
    'top(N, R), top(M, R), node(M, _, "{word}")',
    "#count {{ M : head(M, N) }} > {small}",
]
SUBJECTS = {
    "A": ("address(A)", ON_ADDRESS),
    "W": ("word(W)", ON_WORD),
    "C": ("sigma(_, C)", ON_CLASS),
    "K": ("tau(_, K)", ON_KIND),
    "N": ("node(N, _, _)", ON_NODE),
}
#: How an address gets its class, and a word its kind.
CLASSES = [
    "one :- true",
    "L :- last(A, L)",
    "D :- depth(A, D)",
    "P :- child(P, _, A)",
    "(L, D \\ 2) :- last(A, L), depth(A, D)",
    "Some :- Some = addr(1)",
    "Count :- Count = #count { B : prefix(A, B) }",
]
KINDS = ["one :- true", 'V :- attr(W, "category", V)', 'word("cat") :- true']
#: A site S, with what a compound may hold of it beside A, W, C and K.
SITES = [
    ("under(S, V, A, W), tau(V, Head)", ["V", "Head"]),
    ("beside(S, V, A, W, B, U), sigma(B, Other)", ["V", "U", "Other"]),
    ("node(S, A, W), N = S", []),
    ("node(S, A, W), N = S, head(S, H), node(H, _, V)", ["V"]),
    ("node(S, A, W), N = S, token(S, I)", ["I", "I \\ 2"]),
    ("node(S, A, W), N = S, corefers(S, M), node(M, B, _), sigma(B, Other)", ["Other"]),
]


class RandomFile:
    def __init__(self, rng):
        self.rng, self.lines, self.helpers = rng, ["true."], {subject: [] for subject in SUBJECTS}

    def helper(self, subject):
        """A new predicate of one argument, which may read or negate earlier ones."""
        rng, (domain, conditions) = self.rng, SUBJECTS[subject]
        name = f"h{len(self.lines)}({subject})"
        for _ in range(rng.randint(1, 2)):
            fill = {"label": rng.choice(LABELS), "word": rng.choice(WORDS)}
            body = [domain, rng.choice(conditions).format(small=rng.randrange(3), **fill)]
            if self.helpers[subject] and rng.random() < 0.5:
                body.append(rng.choice(["", "not "]) + rng.choice(self.helpers[subject]))
            self.lines.append(f"{name} :- {', '.join(body)}.")
        self.helpers[subject].append(name)
        return name

    def function(self, name, subject, values):
        """sigma or tau, with one rule where a helper holds and mostly another where it does not."""
        if self.rng.random() < 0.5:
            self.helper(subject)
        helper, domain = self.helper(subject), SUBJECTS[subject][0]
        for sign in self.rng.sample(["", "not "], self.rng.choice([1, 2, 2, 2])):
            value, body = self.rng.choice(values).split(" :- ")
            self.lines.append(f"{name}({subject}, {value}) :- {domain}, {sign}{helper}, {body}.")

    def compound(self):
        rng = self.rng
        site, more = rng.choice(SITES)
        body = [site, "sigma(A, C)", "tau(W, K)"]
        for subject in rng.sample("AWCKN" if site.startswith("node") else "AWCK", rng.randrange(3)):
            body.append(rng.choice(["", "not "]) + self.helper(subject))
        term = ", ".join(rng.sample(["A", "W", "C", "K", *more], rng.randint(2, 3)))
        self.lines.append(f"compound(S, ({term})) :- {', '.join(body)}.")


def random_collapse(seed):
    """A list of parts to join by +: shipped names, and the texts of one or two users' files."""
    rng = random.Random(seed)
    file, shipped = RandomFile(rng), []
    own = rng.sample(["sigma", "tau", "compound", "compound"], rng.randint(1, 3))
    if "sigma" in own:
        file.function("sigma", "A", CLASSES)
    else:
        shipped.append(rng.choice(["id", "rec", "last", "arg", "role", "deep"]))
    if "tau" in own:
        if rng.random() < 0.3:
            file.lines.append('attr("owl", "size", "small"). attr("cat", "size", "small").')
        file.function("tau", "W", KINDS)
    elif rng.random() < 0.5:
        shipped.append("tau")
    for _ in range(own.count("compound")):
        file.compound()
    shipped += rng.sample(["parent", "sibling", "across"], rng.choice([0, 0, 0, 1, 2]))
    return shipped, CollapseText(f"random{seed}.lp", "\n".join(file.lines) + "\n")


def random_graphs(seed, size):
    """PENMAN graphs with shared nodes and cycles, whose sentences have their words in any order."""
    rng = random.Random(seed)

    def graph(variables, budget):
        variables.append(f"v{len(variables)}")
        pieces = [variables[-1], "/", rng.choice(WORDS)]
        for label in rng.sample(LABELS[:3], rng.choice([0, 1, 1, 2]) if budget else 0):
            is_shared = rng.random() < 0.25
            pieces += (
                f":{label}",
                rng.choice(variables) if is_shared else graph(variables, budget - 1),
            )
        return f"({' '.join(pieces)})"

    forms = [graph([], 2) for _ in range(size)]
    return [{"sentence": _jumbled(parse_form(f, "penman").words, rng), "form": f} for f in forms]


def random_corpora(seed):
    """A training and a test set: trees whose words have categories, or graphs."""
    if seed % 2:
        return random_graphs(f"train {seed}", 40), random_graphs(f"test {seed}", 20)
    rng = random.Random(seed)
    return [
        [
            example._replace(sentence=_jumbled(example.words, rng))
            for example in reference.random_corpus(
                f"{name} {seed}", size, labels=labels, words=WORDS, depth=2
            )
        ]
        for name, size, labels in [("train", 40, LABELS[: 3 + seed % 4 // 2]), ("test", 20, LABELS)]
    ]


def _jumbled(words, rng):
    return " ".join(rng.sample(words, len(words)))
