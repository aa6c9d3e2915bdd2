"""What a user gives a search beside the study: more corpora, and the names of types.

`Corpora` is a study's training set and test set. A search may read a third corpus, such as a pool
of rows to add, and the rule files of some *collapses*. A test example's *type* is the name that the
benchmark gives to what it tests, such as COGS's `obj_to_subj_common`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from logic.corpus import Corpus, Example, Source, read_corpus
from logic.errors import CorpusError, KanlogError, did_you_mean
from logic.files import StrPath
from logic.theory.collapses import CollapseSpec, files_of
from logic.theory.corpora import Corpora

_MOST_NAMES = 30  # that an error lists


def corpus_of(corpora: Corpora, source: Source | Corpus) -> Corpus:
    """One more corpus, read as the study's own were."""
    return source if isinstance(source, Corpus) else read_corpus(source, corpora.options)


def inputs_of(
    corpora: Corpora, collapses: Iterable[CollapseSpec], more: Corpus | None = None
) -> list[StrPath]:
    """The files of corpora and collapses that a search read, which its result must not replace."""
    others = [file.path for file in more.inventory.files] if more else []
    return [*corpora.inputs, *others, *files_of(collapses)]


def aimed_at(corpora: Corpora, types: str | Iterable[str]) -> tuple[list[str], Sequence[Example]]:
    """The types as the test set spells them, and its examples of those. No type means all."""
    examples = corpora.test.examples
    if not examples:
        raise CorpusError("the test set has no example")
    known = {example.type for example in examples} - {""}
    names = [types] if isinstance(types, str) else types
    wanted = sorted({spelling for name in names for spelling in spellings(name, known, "type")})
    if wanted:
        examples = [example for example in examples if example.type in wanted]
    return wanted, examples


def spellings(name: str, known: Collection[str], thing: str) -> list[str]:
    """The known name that was typed, or else those that differ from it only in letter case.

    `thing` says what the names are names of, for the error if there is no match.
    """
    name = name.strip()
    if name in known:
        return [name]
    if matches := [spelling for spelling in known if spelling.casefold() == name.casefold()]:
        return matches
    names = ", ".join(sorted(known)[:_MOST_NAMES]) + (", ..." if len(known) > _MOST_NAMES else "")
    hint = did_you_mean(name, known) or f"there are: {names or 'none'}"
    raise KanlogError(f"no {thing} is called {name!r}", hint=hint)
