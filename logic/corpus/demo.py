"""A small seeded grammar that writes corpora in COGS's form, for the demo and for benchmarks.

`_Grammar` draws an event, which is a verb with its arguments. `_Wording` writes it as a sentence
and as a logical form. Training has only familiar events, of the type `in_distribution`. Every other
type, such as `modified_subject`, has something new. A row has a sentence, a form and a type:

    A lynx whistled .    lynx ( x _ 1 ) AND whistle . agent ( x _ 2 , x _ 1 )    in_distribution

Training also has two *primitives*, rows with a bare word. Run this file as:

python -m logic.corpus.demo FOLDER [TRAIN_SIZE [TEST_SIZE [SEED [VOCABULARY]]]]
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from logic.files import OutputFolder, StrPath

# Every verb forms its past with -ed or -d, and every noun takes "a".
_NAMES = ("Ines", "Tomas", "Priya", "Kofi")
_ANIMALS = ("heron", "badger", "lynx", "gecko", "walrus")
_THINGS = ("kettle", "lantern", "mitten", "turnip", "flute")
_PLACES = ("barn", "harbour", "meadow", "cellar")
_INTRANSITIVE = ("yawn", "wander", "whistle")
_TRANSITIVE = ("polish", "fetch", "sketch", "tickle")
_DITRANSITIVE = ("toss", "deliver")
_CLAUSAL = ("suspect", "recall", "insist")
_CONTROL = ("promise", "refuse")

# Words that training shows in one way only.
_SUBJECT_ONLY = "marmot"
_OBJECT_ONLY = "pelican"
_PRIMITIVE_NOUN = "wombat"
_PRIMITIVE_VERB = "shiver"


@dataclass
class _Noun:
    """A noun phrase. Its modifier is a preposition with another noun phrase."""

    word: str
    definite: bool = False
    modifier: tuple[str, _Noun] | None = None


@dataclass
class _Event:
    """What a clause says: a verb, and its arguments under COGS's names for their roles."""

    verb: str
    agent: _Noun
    theme: _Noun | None = None
    recipient: _Noun | None = None
    #: A clause after "that".
    ccomp: _Event | None = None
    #: A verb after "to", which has the same agent.
    xcomp: str | None = None


class _Grammar:
    """Draws events at random.

    Those for training have modifiers on objects only, and nest clauses and modifiers at most twice.
    """

    def __init__(self, seed: int, vocabulary: int) -> None:
        # Only `random` is sure to give the same numbers in every version of Python.
        self.chance = random.Random(seed).random
        self.vocabulary = vocabulary

    def pick(self, words: Sequence[str]) -> str:
        """A word, or with a larger vocabulary one of its numbered copies."""
        copy, index = divmod(int(self.chance() * len(words) * self.vocabulary), len(words))
        return f"{words[index]}{copy or ''}"

    def noun(self, word: str, prepositions: Sequence[str] = ()) -> _Noun:
        """A noun phrase with nested modifiers, such as "a kettle in the barn near the meadow"."""
        is_name = not word.islower()
        noun = _Noun(word, definite=not is_name and self.chance() < 0.5)
        if prepositions:
            noun.modifier = prepositions[0], self.noun(self.pick(_PLACES), prepositions[1:])
        return noun

    def prepositions(self, count: int) -> list[str]:
        return ["in" if self.chance() < 0.5 else "near" for _ in range(count)]

    def subject(self) -> _Noun:
        return self.noun(_SUBJECT_ONLY if self.chance() < 0.08 else self.pick(_NAMES + _ANIMALS))

    def object(self, modifiers: int = 0) -> _Noun:
        word = _OBJECT_ONLY if self.chance() < 0.08 else self.pick(_THINGS + _ANIMALS)
        return self.noun(word, self.prepositions(modifiers))

    def transitive(self, agent: _Noun | None = None, theme: _Noun | None = None) -> _Event:
        return _Event(self.pick(_TRANSITIVE), agent or self.subject(), theme or self.object())

    def embedded(self, clause: _Event, times: int) -> _Event:
        for _ in range(times):
            clause = _Event(self.pick(_CLAUSAL), self.subject(), ccomp=clause)
        return clause

    def familiar(self) -> _Event:
        """An event of the kinds that training has. `kind` picks the frame of its verb."""
        kind, nesting = self.chance(), self.chance()
        if kind < 0.2:
            clause = _Event(self.pick(_INTRANSITIVE), self.subject())
        elif kind < 0.3:
            return _Event(self.pick(_CONTROL), self.subject(), xcomp=self.pick(_INTRANSITIVE))
        elif kind < 0.4:
            recipient = self.noun(self.pick(_NAMES + _ANIMALS))
            clause = _Event(self.pick(_DITRANSITIVE), self.subject(), self.object(), recipient)
        elif kind < 0.65:
            return self.transitive(theme=self.object(modifiers=2 if nesting < 0.4 else 1))
        else:
            clause = self.transitive()
        if nesting >= 0.5:
            return clause
        return self.embedded(clause, times=2 if nesting < 0.2 else 1)

    def test_types(self) -> dict[str, Callable[[], _Event]]:
        """For each generalization type, a function that draws an event of that type."""

        def several() -> int:
            return 3 + int(self.chance() * 3)

        def repeated_modifier() -> _Noun:
            return self.noun(self.pick(_THINGS), self.prepositions(1) * several())

        def mixed_modifiers() -> _Noun:
            return self.noun(self.pick(_THINGS), (["in", "near"] * 3)[: several()])

        def modified_subject() -> _Noun:
            return self.noun(self.pick(_ANIMALS), self.prepositions(1))

        def control_in_clause() -> _Event:
            verb, infinitive = self.pick(_CONTROL), self.pick(_INTRANSITIVE)
            return self.embedded(_Event(verb, self.subject(), xcomp=infinitive), 1)

        return {
            "in_distribution": self.familiar,
            "deeper_clauses": lambda: self.embedded(self.transitive(), several()),
            "repeated_modifier": lambda: self.transitive(theme=repeated_modifier()),
            "mixed_modifiers": lambda: self.transitive(theme=mixed_modifiers()),
            "modified_subject": lambda: self.transitive(agent=modified_subject()),
            "subject_to_object": lambda: self.transitive(theme=self.noun(_SUBJECT_ONLY)),
            "object_to_subject": lambda: self.transitive(agent=self.noun(_OBJECT_ONLY)),
            "primitive_noun": lambda: self.transitive(agent=self.noun(_PRIMITIVE_NOUN)),
            "primitive_verb": lambda: _Event(_PRIMITIVE_VERB, self.subject()),
            "control_in_clause": control_in_clause,
        }


class _Wording:
    """A clause as a sentence and a form. As in COGS, a variable is its word's place."""

    def __init__(self, clause: _Event) -> None:
        self.tokens: list[str] = []
        #: The form's opening terms, one for each noun with "the", such as `* barn ( x _ 4 )`.
        self.definites: list[str] = []
        #: Its other terms, each with the place of its head word, by which they are sorted.
        self.conjuncts: list[tuple[int, str]] = []
        self.clause(clause)

    def text(self, type_: str) -> str:
        """The row of a .tsv file."""
        sentence = " ".join(self.tokens)
        conjuncts = sorted(self.conjuncts, key=lambda conjunct: conjunct[0])
        form = " ; ".join([*self.definites, " AND ".join(text for _, text in conjuncts)])
        return f"{sentence[0].upper()}{sentence[1:]} .\t{form}\t{type_}\n"

    def say(self, *tokens: str) -> int:
        """Add tokens to the sentence, and return the place of the last."""
        self.tokens += tokens
        return len(self.tokens) - 1

    def edge(self, word: str, label: str, head: int, dependent: str) -> None:
        self.conjuncts.append((head, f"{word} . {label} ( x _ {head} , {dependent} )"))

    def noun(self, noun: _Noun) -> str:
        """Say a noun phrase, and return its term in the form: a name or a variable."""
        if not noun.word.islower():
            self.say(noun.word)
            return noun.word
        place = self.say("the" if noun.definite else "a", noun.word)
        if noun.definite:
            self.definites.append(f"* {noun.word} ( x _ {place} )")
        else:
            self.conjuncts.append((place, f"{noun.word} ( x _ {place} )"))
        if noun.modifier:
            preposition, location = noun.modifier
            self.say(preposition)
            self.edge(noun.word, f"nmod . {preposition}", place, self.noun(location))
        return f"x _ {place}"

    def clause(self, clause: _Event) -> str:
        """Say a clause, and return its verb's variable."""
        verb, agent = clause.verb, self.noun(clause.agent)
        place = self.say(verb.removesuffix("e") + "ed")
        self.edge(verb, "agent", place, agent)
        if clause.theme:
            self.edge(verb, "theme", place, self.noun(clause.theme))
        if clause.recipient:
            self.say("to")
            self.edge(verb, "recipient", place, self.noun(clause.recipient))
        if clause.ccomp:
            self.say("that")
            self.edge(verb, "ccomp", place, self.clause(clause.ccomp))
        if clause.xcomp:
            infinitive = self.say("to", clause.xcomp)
            self.edge(verb, "xcomp", place, f"x _ {infinitive}")
            self.edge(clause.xcomp, "agent", infinitive, agent)
        return f"x _ {place}"


def _train_rows(grammar: _Grammar, size: int) -> Iterator[str]:
    for _ in range(size):
        yield _Wording(grammar.familiar()).text("in_distribution")
    noun, verb = _PRIMITIVE_NOUN, _PRIMITIVE_VERB
    yield f"{noun}\tLAMBDA a . {noun} ( a )\tprimitive\n"
    yield f"{verb}\tLAMBDA a . LAMBDA e . {verb} . agent ( e , a )\tprimitive\n"


def _test_rows(
    grammar: _Grammar, spare: _Grammar, size: int, train_rows: Container[str]
) -> Iterator[str]:
    """Rows of each type in turn, none of which training has.

    A row that training has is drawn again from `spare`. That uses none of the random numbers of
    `grammar`, so the other rows are the same whatever the training set.
    """
    types, spare_types = list(grammar.test_types().items()), spare.test_types()
    for name, draw in islice(cycle(types), size):
        row = _Wording(draw()).text(name)
        while row in train_rows:
            row = _Wording(spare_types[name]()).text(name)
        yield row


def write_corpus(
    folder: StrPath,
    train_size: int = 400,
    test_size: int = 100,
    seed: int = 0,
    vocabulary: int = 1,
    *,
    force: bool = False,
) -> tuple[Path, Path]:
    """Write train.tsv, which also has two primitives, and test.tsv. The defaults give the demo.

    `vocabulary` multiplies the number of words, which is about 35. `force` replaces the files.
    """
    output = OutputFolder(folder, ["train.tsv", "test.tsv"], force=force)
    with output.writing() as (train, test):
        train_rows = list(_train_rows(_Grammar(2 * seed, vocabulary), train_size))
        train.writelines(train_rows)
        grammar, spare = _Grammar(2 * seed + 1, vocabulary), _Grammar(2**32 + seed, vocabulary)
        test.writelines(_test_rows(grammar, spare, test_size, set(train_rows)))
    return output.paths[0], output.paths[1]


def demo_paths() -> tuple[Path, Path]:
    """The training and test files that come with the package."""
    folder = Path(__file__).with_name("demo")
    return folder / "train.tsv", folder / "test.tsv"


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 6 or not all(map(str.isdecimal, sys.argv[2:])):
        sys.exit(f"usage: {__doc__.splitlines()[-1]}")
    print(*write_corpus(sys.argv[1], *map(int, sys.argv[2:])), sep="\n")
