"""What `fit` found: as data, in words and as a collapse file.

`fit` seeks the *collapse*, or choice of what counts as the same, that admits the test examples
which a model got right and refuses those that it got wrong. The winning *candidate* is a set of
*identifications*, such as "merge agent and theme". Each has a *gain*, the score that is lost
without it, and a *share*, the part of the bootstrap resamples whose own best collapse makes it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from logic.analysis.predict.auc import Auc
from logic.files import StrPath, writing
from logic.presentation import Table, Tabular, share
from logic.search.fit.collapse_file import collapse_text
from logic.search.fit.identifications import (
    Candidate,
    Identification,
    Kind,
    Menu,
    implied,
    in_words,
)
from logic.theory.collapses import CollapseText
from logic.theory.theory import Criteria

#: An identification that was not chosen is shown if it wins this share of the resamples.
_NOTEWORTHY = 0.1
#: The finding states only what wins more than this share of the resamples, and gains this much.
_LEAST_SHARE, _LEAST_GAIN = 0.5, 0.005


@dataclass(frozen=True, kw_only=True)
class Fit(Tabular):
    """The collapse that fits one model's results best, and how far that can be trusted."""

    model: str
    criteria: Criteria = field(repr=False)
    #: The test examples with a result, and those without.
    examples: int = field(repr=False)
    left_out: int = field(repr=False)
    #: The share of the right answers that it admits, and of the wrong ones that it does not.
    recalls: tuple[float, float]
    #: The score on what was held out, with the search run again for each fold.
    cross_validated: Auc
    #: The baseline: the score of the best cut between short and long examples.
    by_length: float = field(repr=False)
    beats_chance: bool
    #: What folds and resamples are drawn from.
    unit: Literal["types", "examples"] = field(repr=False)
    resamples: int = field(repr=False)
    #: The number of collapses that were compared.
    tried: int = field(repr=False)
    candidate: Candidate = field(repr=False)
    #: For each identification, the resamples whose best collapse makes it.
    wins: Counter[Identification] = field(repr=False)
    #: The score without each of the collapse's identifications.
    without: Mapping[Identification, float] = field(repr=False)
    menu: Menu = field(repr=False)
    #: The files that were read, which `write` must not replace.
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def score(self) -> float:
        """The mean of the two recalls. Chance is 0.5."""
        return sum(self.recalls) / 2

    @property
    def identifications(self) -> list[str]:
        return sorted(map(str, self.candidate))

    @property
    def finding(self) -> str:
        """The answer as one sentence: what the resamples support, the largest gain first."""
        if not self.beats_chance:
            return (
                f"No collapse tells the right answers of {self.model} from its wrong ones "
                "better than chance."
            )
        clauses = in_words(self._supported_gains())
        if self._never_makes("last", "repeats"):
            clauses.append("does not generalize over depth")
        if self._never_makes("category"):
            clauses.append("does not generalize from word to word")
        if not clauses:
            return f"The resamples agree on no identification that {self.model} makes."
        return f"The model {self.model} {'; '.join(clauses)}."

    def _share(self, identification: Identification) -> float:
        return self.wins[identification] / max(self.resamples, 1)

    def _supported_gains(self) -> dict[Identification, float]:
        """The identifications that the finding states, with their gains."""
        gains = {made: self.score - score for made, score in self.without.items()}
        return {
            made: gain
            for made, gain in gains.items()
            if gain >= _LEAST_GAIN and self._share(made) > _LEAST_SHARE
        }

    def _never_makes(self, *kinds: Kind) -> bool:
        """Whether neither the collapse nor most resamples make an identification of these kinds.

        A rule file that merges addresses or words may do the work of any kind.
        """
        usual = (made for made in self.wins if self._share(made) > _LEAST_SHARE)
        return not any(
            made.kind in kinds or self.menu.is_merging_file(made)
            for made in (*self.candidate, *usual)
        )

    @property
    def collapse(self) -> CollapseText:
        """The fitted collapse, which any question of a study takes."""
        about = (
            f"{self.finding} This collapse was fitted to {self.examples:,} test examples with "
            f"{self.criteria}, and scores {self.score:.3f}."
        )
        text = collapse_text(self.candidate, self.menu.files, about)
        return CollapseText(f"fitted to {self.model}", text)

    def write(self, path: StrPath) -> None:
        """Write the collapse as a rule file, but never over an input."""
        with writing(path, self.inputs) as out:
            out.write(self.collapse.text)

    def records(self) -> list[dict[str, Any]]:
        """Each identification: whether it is made, what it adds, and its share of the resamples."""
        chosen = implied(self.candidate)
        every = dict.fromkeys([*self.menu.identifications, *sorted({*chosen, *self.wins})])
        most_wins_first = sorted(every, key=lambda made: (-self.wins[made], made not in chosen))
        return [
            {
                "identification": str(made),
                "kind": made.kind,
                "subjects": list(made.subjects),
                "chosen": made in chosen,
                "gain": self.score - self.without[made] if made in self.without else None,
                "share": self._share(made),
            }
            for made in most_wins_first
        ]

    def remarks(self) -> list[str]:
        """What the figures rest on."""
        right, wrong = (share(recall, 3) for recall in self.recalls)
        remarks = [
            f"The score is the mean of two recalls: the collapse admits {right} of the right "
            f"answers, and refuses {wrong} of the wrong ones. "
            f"Chance is 0.5. It is the best of {self.tried:,} collapses that a local search tried."
        ]
        unstated = sorted(map(str, self.candidate.difference(self._supported_gains())))
        if self.beats_chance and unstated:
            remarks.append(
                f"The finding leaves out what gains under {_LEAST_GAIN}, or wins no more than half "
                f"of the resamples: {'; '.join(unstated)}."
            )
        if self.beats_chance and self.cross_validated.low <= 0.5:
            remarks.append(f"It is not shown to hold for other {self.unit} than these.")
        if self.beats_chance and self.by_length >= self.score:
            remarks.append("Length alone does as well, so the collapse may only stand in for it.")
        if len(self.menu.merges) < self.menu.label_pairs:
            remarks.append(
                f"Of {self.menu.label_pairs:,} pairs of labels, the {len(self.menu.merges):,} that "
                "license the most words were on offer; --tries offers more."
            )
        if self.left_out:
            remarks.append(f"Test examples without a result, left out: {self.left_out:,}.")
        return remarks

    def tables(self) -> list[Table]:
        scores = [
            ("fitted", f"{self.score:.3f}"),
            (f"cross-validated over {self.unit}", str(self.cross_validated)),
            ("length alone (baseline)", f"{self.by_length:.3f}"),
        ]
        shares = [
            (
                record["identification"],
                "yes" if record["chosen"] else "no",
                "–" if record["gain"] is None else f"{record['gain']:+.4f}",
                share(record["share"], 2),
            )
            for record in self.records()
            if record["chosen"] or record["share"] >= _NOTEWORTHY
        ]
        title = f"{self.model} on {self.examples:,} examples, with {self.criteria}"
        tables = [
            Table(title, ("score", "value (95% interval)"), scores),
            Table(
                f"Identifications, and their share of {self.resamples:,} resamples of {self.unit}",
                ("identification", "chosen", "gain", "share"),
                shares,
                left=2,
            ),
        ]
        return [table for table in tables if table.rows]

    def to_json(self) -> dict[str, Any]:
        score, low, high = self.cross_validated
        return {
            "model": self.model,
            "finding": self.finding,
            "beats_chance": self.beats_chance,
            "score": self.score,
            "recalls": dict(zip(("right", "wrong"), self.recalls, strict=True)),
            "cross_validated": {"score": score, "low": low, "high": high},
            "by_length": self.by_length,
            "chosen": self.identifications,
            "identifications": self.records(),
            "examples": self.examples,
            "left_out": self.left_out,
            "unit": self.unit,
            "resamples": self.resamples,
            "tried": self.tried,
            **vars(self.criteria),
            "collapse": self.collapse.text,
        }
