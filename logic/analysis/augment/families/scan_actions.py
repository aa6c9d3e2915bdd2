"""SCAN's actions for a new command, by rules that are learned from the training set.

A command such as "jump left twice" is a tree, `twice(left(jump))`, and stands for some *actions*:
I_TURN_LEFT I_JUMP I_TURN_LEFT I_JUMP. Two things are learned:

- A leaf's action is the one that occurs in just the rows that have the leaf. "turn" has none.
- A word with children has a *recipe*: the order in which it repeats its children's actions, as
  indices of the children. "twice" has (0, 0), and "after" has (1, 0).

A *position* is a node of a command's tree, numbered in preorder from the root's 0.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from logic.analysis.augment.rows import branches
from logic.corpus import Example

Actions = tuple[str, ...]
Recipe = tuple[int, ...]


class ScanInterpreter:
    """What some commands show of SCAN's meaning. `outputs` has each one's actions, by its line."""

    def __init__(self, examples: Sequence[Example], outputs: Mapping[int, str]) -> None:
        self._examples = examples
        self._outputs = {line: tuple(text.split()) for line, text in outputs.items()}
        #: The action of each word that has one of its own.
        self.action_of = self._leaf_actions()

    def actions(self, command: Example) -> Actions | None:
        """A command's actions, or None if it has a word without a recipe."""
        return self._actions_below(command, 0, self.recipes)

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Recipes, learned from the shortest rows up. None are given unless they fit every row."""
        recipes: dict[str, Recipe] = {}
        for example in sorted(self._examples, key=lambda example: len(example.words)):
            top_word = example.words[0]
            if top_word not in recipes and (recipe := self._top_recipe(example, recipes)):
                recipes[top_word] = recipe
        for example in self._examples:
            computed = self._actions_below(example, 0, recipes)
            if computed is not None and computed != self._outputs[example.line]:
                return {}
        return recipes

    def _top_recipe(self, example: Example, recipes: Mapping[str, Recipe]) -> Recipe | None:
        """The recipe of a row's top word, if the row shows it, given the recipes so far."""
        children = branches(example.shape.parents).children[0]
        parts = [self._actions_below(example, child, recipes) for child in children]
        known_parts = [part for part in parts if part]
        # Every child's actions must be known and distinct, or the recipe would be a guess.
        if not parts or len(set(known_parts)) < len(parts):
            return None
        return _recipe(self._outputs[example.line], known_parts)

    def _actions_below(
        self, example: Example, top: int, recipes: Mapping[str, Recipe]
    ) -> Actions | None:
        """The actions of the subtree at a position, or None if it has a word without a recipe."""
        word, children = example.words[top], branches(example.shape.parents).children[top]
        if not children:
            return (self.action_of[word],) if word in self.action_of else ()
        parts = [self._actions_below(example, child, recipes) for child in children]
        if word not in recipes or None in parts:
            return None
        return tuple([action for index in recipes[word] for action in parts[index] or ()])

    def _leaf_actions(self) -> dict[str, str]:
        """Pairs of a word and an action that are in the very same rows, and have no such rival."""
        lines_with_word: dict[str, list[int]] = defaultdict(list)
        lines_with_action: dict[str, list[int]] = defaultdict(list)
        for example in self._examples:
            for word in set(example.words):
                lines_with_word[word].append(example.line)
            for action in set(self._outputs.get(example.line, ())):
                lines_with_action[action].append(example.line)
        pairs = [
            (word, action)
            for word in lines_with_word
            for action in lines_with_action
            if lines_with_word[word] == lines_with_action[action]
        ]
        pairs_of_word = Counter(word for word, _ in pairs)
        pairs_of_action = Counter(action for _, action in pairs)
        return {
            word: action
            for word, action in pairs
            if pairs_of_word[word] == pairs_of_action[action] == 1
        }


def _recipe(whole: Actions, parts: Sequence[Actions]) -> Recipe | None:
    """The parts that make up the whole, if at each step just one can come next.

    >>> _recipe(("LEFT", "LEFT", "RUN"), [("RUN",), ("LEFT",)])
    (1, 1, 0)
    """
    recipe = []
    rest = whole
    while rest:
        fitting = [index for index, part in enumerate(parts) if rest[: len(part)] == part]
        if len(fitting) != 1:
            return None
        (index,) = fitting
        recipe.append(index)
        rest = rest[len(parts[index]) :]
    return tuple(recipe)
