"""SCAN, where the form is the command, and a new row needs the actions that it stands for.

Both are learned from training. A leaf's action is the one that occurs in just its rows. Each other
word has a *recipe*, the order in which it repeats its children's actions: "twice" is (0, 0), and
"after" is (1, 0).

`augment` makes a new command by a *swap*, which replaces one word, or by a *graft*, whose *draft*
is a tree joined from several rows. `corpus.outputs` has each row's actions by its line, and is
empty if the file has commands alone. A command is both a row's sentence and its form.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from logic.analysis.augment.chains import AlignedRow, Draft, branches
from logic.analysis.augment.families.family import Occurrence
from logic.analysis.augment.families.programs import Programs
from logic.analysis.augment.sentences import replace_word
from logic.corpus import Example, NewRow
from logic.corpus.alignment import Alignment

Actions = tuple[str, ...]
Recipe = tuple[int, ...]


class Scan(Programs):
    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The grammar keeps each category in its place, so a word needs no context."""
        # This skips the method of `Programs`, which would add contexts.
        for occurrence in super(Programs, self).occurrences(alignment):
            if occurrence.word in self._action_of or not self.corpus.outputs:
                yield occurrence._replace(setting=occurrence.setting._replace(inflection=()))

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        example = old.alignment.example
        command = replace_word(example.form, old.word, word)
        if not self.corpus.outputs:
            return NewRow(example.line, command, command)
        old_action, action = self._action_of[old.word], self._action_of[word]
        output = replace_word(self.corpus.outputs[example.line], old_action, action)
        return NewRow(example.line, command, command, output=output)

    @property
    def obstacle(self) -> str | None:
        """Why no graft can be made, if that is so."""
        if self.corpus.outputs and not self._recipes:
            return "training does not show how a command's actions follow from those of its parts"
        return None

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """The command is its own parse, so its cuts need no check against training's sentences."""
        return False

    def grafted(self, draft: Draft) -> NewRow | None:
        command, example = " ".join(draft.tokens), draft.example()
        if not self.corpus.outputs:
            return NewRow(example.line, command, command)
        actions = self._actions(example, 0, self._recipes)
        return NewRow(example.line, command, command, output=" ".join(actions)) if actions else None

    @cached_property
    def _action_of(self) -> dict[str, str]:
        """The action of each word that has one of its own. "turn" has none."""
        lines_with_word, lines_with_action = defaultdict(list), defaultdict(list)
        for example in self.corpus.examples:
            for word in set(example.words):
                lines_with_word[word].append(example.line)
            for action in set(self.corpus.outputs.get(example.line, "").split()):
                lines_with_action[action].append(example.line)
        # A word and an action that occur in the very same rows. Each must have one such partner.
        pairs = [
            (word, action)
            for word, lines in lines_with_word.items()
            for action in lines_with_action
            if lines_with_action[action] == lines
        ]
        words, actions = [word for word, _ in pairs], [action for _, action in pairs]
        return {w: action for w, action in pairs if words.count(w) == actions.count(action) == 1}

    @cached_property
    def _recipes(self) -> dict[str, Recipe]:
        """Recipes, learned from the shortest rows up. None are given unless they fit every row."""
        outputs = {line: tuple(text.split()) for line, text in self.corpus.outputs.items()}
        examples = sorted(self.corpus.examples, key=lambda example: len(example.words))
        recipes: dict[str, Recipe] = {}
        for example in examples:
            children = branches(example.shape.parents).children[0]
            if children and example.words[0] not in recipes:
                parts = [self._actions(example, child, recipes) for child in children]
                known = [part for part in parts if part]
                # Every child's actions must be known and distinct, or the recipe would be a guess.
                if len(set(known)) == len(parts) and (
                    recipe := _recipe(outputs[example.line], known)
                ):
                    recipes[example.words[0]] = recipe
        fits = all(self._actions(e, 0, recipes) in (None, outputs[e.line]) for e in examples)
        return recipes if fits else {}

    def _actions(self, example: Example, top: int, recipes: Mapping[str, Recipe]) -> Actions | None:
        """A subtree's actions, or None if it has a word without a recipe."""
        word, children = example.words[top], branches(example.shape.parents).children[top]
        if not children:
            return (self._action_of[word],) if word in self._action_of else ()
        parts = [self._actions(example, child, recipes) for child in children]
        if word not in recipes or None in parts:
            return None
        return tuple([action for child in recipes[word] for action in parts[child] or ()])


def _recipe(whole: Actions, parts: Sequence[Actions]) -> Recipe | None:
    """The parts that make up the whole, if at each step just one can come next.

    >>> _recipe(("LEFT", "LEFT", "RUN"), [("RUN",), ("LEFT",)])
    (1, 1, 0)
    """
    recipe = []
    while whole:
        fitting = [number for number, part in enumerate(parts) if whole[: len(part)] == part]
        if len(fitting) != 1:
            return None
        recipe.append(fitting[0])
        whole = whole[len(parts[fitting[0]]) :]
    return tuple(recipe)
