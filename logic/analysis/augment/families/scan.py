"""How `augment` makes new rows for SCAN, where a row is a command and the actions that it means.

    IN: walk twice    OUT: I_WALK I_WALK

The command is both the row's sentence and its *form*, the text that is parsed into a tree. The
actions are its *output*. `corpus.outputs` has them by the row's line, and is empty if the file has
commands alone.

A *swap* replaces an *occurrence* of one word, and that word's action: "jump twice", I_JUMP I_JUMP.
A *graft* is a tree joined from several rows, its *draft*, whose actions are computed anew.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.occurrences import Occurrence
from logic.analysis.augment.families.programs import Programs
from logic.analysis.augment.families.scan_actions import ScanInterpreter
from logic.analysis.augment.rows import AlignedRow
from logic.analysis.augment.sentences import replace_word
from logic.corpus import NewRow
from logic.corpus.alignment import Alignment


class Scan(Programs):
    """Subtrees fit holes as they do in other programs. What differs is how a row is written."""

    @cached_property
    def _interpreter(self) -> ScanInterpreter:
        return ScanInterpreter(self.corpus.examples, self.corpus.outputs)

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The words with an action of their own, or any word if there are no actions.

        The grammar keeps each category in its place and nothing is inflected, so a new word needs
        only the old one's category and labels of children.
        """
        for occurrence in self.literal_occurrences(alignment):
            if not self.corpus.outputs or occurrence.word in self._interpreter.action_of:
                yield occurrence._replace(setting=occurrence.setting._replace(inflection=()))

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        example = old.alignment.example
        command = replace_word(example.form, old.word, word)
        output = None
        if self.corpus.outputs:
            action_of, old_output = self._interpreter.action_of, self.corpus.outputs[example.line]
            output = replace_word(old_output, action_of[old.word], action_of[word])
        return NewRow(example.line, sentence=command, form=command, output=output)

    @property
    def why_no_grafts(self) -> str | None:
        if self.corpus.outputs and not self._interpreter.recipes:
            return "training does not show how a command's actions follow from those of its parts"
        return None

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """The command is its own parse, so its cuts need no check against training's sentences."""
        return False

    def grafted(self, draft: Draft) -> NewRow | None:
        """The row of a draft, or None if its actions are needed and cannot be computed."""
        command, tree = " ".join(draft.tokens), draft.example()
        output = None
        if self.corpus.outputs:
            actions = self._interpreter.actions(tree)
            if not actions:
                return None
            output = " ".join(actions)
        return NewRow(tree.line, sentence=command, form=command, output=output)
