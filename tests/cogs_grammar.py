"""A grammar of COGS and SLOG that shares no code with kanlog, to check new rows against.

It spells out a form without variables as a pattern of all its sentences. Its rules are those of
Kim and Linzen (2020) and Li et al. (2023). Its words come from a file with variables, in which
`x _ 3` is token 3.
"""

import re
from collections import defaultdict
from typing import NamedTuple

ACTIVE = {
    "agent": "",
    "theme": "",
    "agent theme": "{theme}",
    "agent theme recipient": "{theme}to {recipient}",
    "agent recipient theme": "{recipient}{theme}",
    "agent ccomp": "that {ccomp}",
    "agent xcomp": "to {xcomp}",
}
PASSIVE = {
    "theme": "",
    "theme agent": "by {agent}",
    "theme recipient": "to {recipient}",
    "theme recipient agent": "to {recipient}by {agent}",
    "recipient theme": "{theme}",
    "recipient theme agent": "{theme}by {agent}",
}
NEVER = "(?!)"


class Node(NamedTuple):
    word: str
    is_definite: bool
    children: dict


def read(tokens):
    is_definite = tokens[-1] == "*" and bool(tokens.pop())
    node = Node(tokens.pop(), is_definite, {})
    if tokens and tokens[-1] == "(":
        while tokens.pop() != ")":
            label = tokens.pop()
            assert tokens.pop() == "=" and label not in node.children
            node.children[label] = read(tokens)
    return node


class Grammar:
    def __init__(self, path):
        #: The tokens of each verb, by its voice and its roles. Dative verbs take both orders.
        self.verbs, self.nouns = defaultdict(set), defaultdict(set)
        for line in path.read_text().splitlines():
            sentence, form, _ = line.split("\t")
            tokens, roles = sentence.split(), defaultdict(list)
            if len(tokens) == 1 and sentence.islower():  # a primitive, whose verbs are intransitive
                is_verb = "agent" in form
                (self.verbs[sentence, "to", "agent"] if is_verb else self.nouns[sentence]).add(
                    sentence
                )
                continue
            for noun, index in re.findall(r"(?:^|[*;D] )(\w+) \( x _ (\d+) \)", form):
                self.nouns[noun].add(tokens[int(index)])
            for verb, role, index in re.findall(r"(\w+) \. (?!nmod)(\w+) \( x _ (\d+)", form):
                if verb != "nmod":
                    roles[verb, int(index)].append(role)
            for (verb, index), frame in roles.items():
                voice = tokens[index - 1] if tokens[index - 1] in ("was", "to") else "past"
                is_bare = tokens[1] == "did" and index == min(index for _, index in roles)
                self.verbs[verb, "did" if is_bare else voice, *sorted(frame)].add(tokens[index])

    def accepts(self, sentence, form):
        tree = read(form.replace("nmod . ", "nmod.").split()[::-1])
        text = (
            sentence
            if sentence.split()[0] not in ("A", "The")
            else sentence[0].lower() + sentence[1:]
        )
        return sentence[0].isupper() and bool(re.fullmatch(self.sentence(tree), text))

    def sentence(self, tree):
        asked = [role for role, child in tree.children.items() if child.word == "?"]
        if not asked:
            return self.clause(tree) + r"\."
        if list(tree.children) == ["agent", "theme"] and asked == ["theme"]:
            subject = self.phrase(tree.children["agent"])
            return rf"(Who|What) did {subject}{self.verb(tree, 'did')}\?"
        return (
            rf"(Who|What) {self.clause(tree, asked[0])}\?"
            if asked == [*tree.children][:1]
            else NEVER
        )

    def verb(self, node, voice):
        tokens = self.verbs.get((node.word, voice, *sorted(node.children)))
        return f"({'|'.join(tokens)}) " if tokens else NEVER

    def clause(self, node, gap=None):
        """A clause, without the phrase whose role is `gap`."""
        parts = {}
        for role, child in node.children.items():
            if role == "xcomp":
                is_controlled = child.children == {"agent": node.children.get("agent")}
                parts[role] = self.verb(child, "to") if is_controlled else NEVER
            elif role == "ccomp":
                parts[role] = self.clause(child)
            else:
                parts[role] = "" if role == gap else self.phrase(child)
        frame, voices = " ".join(node.children), [NEVER]
        if frame in ACTIVE:
            voices.append(self.verb(node, "past") + ACTIVE[frame].format(**parts))
        if frame in PASSIVE:
            voices.append("was " + self.verb(node, "was") + PASSIVE[frame].format(**parts))
        return f"{next(iter(parts.values()), NEVER)}({'|'.join(voices)})"

    def phrase(self, node):
        if node.word not in self.nouns:
            is_name = node.word.istitle() and not node.children and not node.is_definite
            return f"{node.word} " if is_name else NEVER
        text = f"{'the' if node.is_definite else 'a'} ({'|'.join(self.nouns[node.word])}) "
        match list(node.children.items()):
            case []:
                return text
            case [("nmod.in" | "nmod.on" | "nmod.beside" | "nmod.near" as label, noun)] if (
                noun.word in self.nouns
            ):
                return f"{text}{label[5:]} {self.phrase(noun)}"
            case [("nmod", verb)]:
                head = node._replace(children={})
                gaps = [
                    self.clause(verb, role) for role in verb.children if verb.children[role] == head
                ]
                return f"{text}that ({'|'.join([NEVER, *gaps])})"
        return NEVER
