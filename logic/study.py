"""The public entry point: a training set and a test set, and the questions that they can be asked.

Each example is a tree of words, and a word's *address* is the path of labels to it, such as
`agent.nmod_in`. A *template* is all the addresses of one tree. A *collapse* is a rule file, or the
name of one, that merges addresses into *classes* and words into *kinds*: under "last", addresses
that end in the same label count as the same, and under "id" nothing is merged.

Under a collapse, four *gates* ask whether training has a test example's addresses (G1), its shape
or *signature* (G2), each word at its address (G3), and its combinations of words or *compounds*
(G4). Its *verdict* is the first gate that it fails, or else "admissible". `Criteria` say how strict
the gates are. *Coverage* is the share of test examples that are admissible, and a collapse's *cost*
is how much else it admits. A *type* is the benchmark's name for what an example tests. A *notation*
is how a corpus writes its trees, or *forms*, such as SQL; each has its own default collapses.

>>> from logic import demo_paths
>>> with Study(*demo_paths()) as study:
...     study.coverage("last")["last"].coverage, study.explain(7, "last").verdict
(0.5, 'G3')

A question's code is imported when it is first asked, so that no command starts slowly for the sake
of another.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from logic.corpus import Corpus, Example, Inventory, ReadOptions, Source
from logic.files import StrPath
from logic.solver.worker import Limits
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from logic.analysis.audit import Audit
    from logic.analysis.augment.result import Augmented
    from logic.analysis.closure import Closure
    from logic.analysis.compare import Divergence, Splits
    from logic.analysis.coverage.coverage import Coverage
    from logic.analysis.explain.result import Explanation
    from logic.analysis.predict.against import Models
    from logic.analysis.predict.comparison import Comparison, SideBySide
    from logic.analysis.predict.ease import Forecast
    from logic.analysis.predict.grade import OneMeans
    from logic.analysis.predict.join import JoinKind
    from logic.analysis.predict.model_file import Predictions
    from logic.analysis.report.report import Report
    from logic.search.discover.result import Discovery
    from logic.search.fit.result import Fit
    from logic.search.repair.result import Repair
    from logic.search.runner import Progress
    from logic.search.split.result import Split
    from logic.theory.datalog import Datalog
    from logic.theory.defaults import Defaults
    from logic.theory.session import StudySession

#: One collapse or several. None stands for those that suit the notation.
Collapses = Iterable[CollapseSpec] | CollapseSpec | None


class Study:
    """A training set and a test set, read once and then questioned.

    Each method is one question, and all take their arguments in one order: what the question is
    about, if anything, then the collapse, then the `Criteria`, and any further options by name.

    `train` and `test` are each a file, a glob, a list of these, `Example` objects, a data frame, or
    a list of dicts or strings. `options` say how to read them, and `lexicon` is a file of words'
    attributes. `limits` bound the time and the memory of users' rules.

    Training files are streamed, and read again if a question needs their rows. `keep_training`
    holds the rows from the start, as standard input and iterators need. `jobs` processes, or an
    `executor`, read the training set in shards, and `progress` is told how many rows are read.
    `coverage` and `fit` share their work among `solvers` processes.
    """

    def __init__(
        self,
        train: Source,
        test: Source | None = None,
        *,
        options: ReadOptions = ReadOptions(),
        lexicon: StrPath | None = None,
        limits: Limits = Limits(),
        keep_training: bool = False,
        jobs: int = 1,
        solvers: int = 1,
        executor: Executor | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> None:
        self._corpora = Corpora(
            train,
            test,
            options=options,
            lexicon=lexicon,
            limits=limits,
            keep_training=keep_training,
            jobs=jobs,
            solvers=solvers,
            executor=executor,
            progress=progress,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the solvers' processes now. They also end when the study is discarded."""
        self._corpora.close()

    # The corpora.

    @property
    def train(self) -> Inventory:
        """What the training set has, counted. It holds no rows."""
        return self._corpora.train

    @property
    def training(self) -> Corpus:
        """The training set with its rows."""
        return self._corpora.training

    @property
    def test(self) -> Corpus:
        """The test set with its rows."""
        return self._corpora.test

    @property
    def defaults(self) -> Defaults:
        """The collapses and the signature that suit the corpora's notation."""
        return self._corpora.defaults

    def example(self, line: int) -> Example:
        """The test example that starts on this line."""
        return self._corpora.example(line)

    # The questions.

    def theory(self, collapse: CollapseSpec = "id", criteria: Criteria = Criteria()) -> Theory:
        """The rules under one collapse. `Theory.rows` gives what they derive for any predicate."""
        return self._corpora.theory(collapse, criteria)

    def session(
        self, collapse: CollapseSpec = "id", criteria: Criteria = Criteria()
    ) -> StudySession:
        """What the REPL is built on: queries, proofs, and rules to add and retract."""
        from logic.theory.session import StudySession

        return StudySession(self._corpora, collapse, criteria)

    def coverage(
        self,
        collapses: Collapses = None,
        criteria: Criteria = Criteria(),
        *,
        cost: bool = True,
    ) -> Coverage:
        """The verdict on every test example under each collapse, and what each collapse costs.

        Without collapses, those that suit the notation. Leaving out the cost saves
        time on large treebanks.
        """
        from logic.analysis.coverage.coverage import coverage

        return coverage(self._corpora, collapses, criteria, cost)

    def divergence(self, words: CollapseSpec | None = None) -> Divergence:
        """How far the frequencies of words, and of parent compounds, differ between the two sets.

        `words` is a collapse of words, so that entities can count as one.
        """
        from logic.analysis.compare import divergence

        return divergence(self._corpora, words)

    def explain(
        self, line: int, collapse: CollapseSpec = "id", criteria: Criteria = Criteria()
    ) -> Explanation:
        """Why the test example that starts on this line is admissible, or why it is not."""
        from logic.analysis.explain.explain import explain

        return explain(self._corpora, self.theory(collapse, criteria), line)

    def closure(
        self,
        examples: Iterable[int | Example] | None = None,
        collapse: CollapseSpec = "id",
        criteria: Criteria = Criteria(),
        *,
        template: str | Iterable[str] | Example | None = None,
    ) -> Closure:
        """The closure of some examples or test lines, or else what a collapse admits on a template.

        A template is an example's, a list of addresses, or text such as "agent theme.nmod_in".
        """
        from logic.analysis.closure import closure

        return closure(self._corpora, examples, template, collapse, criteria)

    def datalog(
        self,
        collapse: CollapseSpec = "id",
        criteria: Criteria = Criteria(),
        *,
        derived: bool = True,
    ) -> Datalog:
        """A pyDatalog context of its own with the base relations, and the derived ones if asked."""
        from logic.theory.datalog import Datalog

        return Datalog(self.theory(collapse, criteria), derived=derived)

    def predict(self) -> Forecast:
        """How easy each test example should be for a model, from the data alone."""
        from logic.analysis.predict.ease import predict

        return predict(self._corpora, self.test.examples)

    def against(
        self,
        predictions: Predictions,
        coverage: Coverage | None = None,
        *,
        column: str | None = None,
        join: JoinKind | None = None,
        one_means: OneMeans | None = None,
        strict: bool = False,
    ) -> Comparison:
        """A model's accuracy by type and by the verdicts of `coverage`, and how `predict` fares.

        `predictions` is a file, a frame, or for each test example an output or whether it was
        right. `column` names the column to grade, and `join` says how rows find their examples.
        `one_means` says whether 1 is "right" or "wrong". With `strict`, a dependency parse needs
        the gold's subtypes, lemmas and tags too.
        """
        from logic.analysis.predict.against import against
        from logic.analysis.predict.grade import Grading

        grading = Grading(column, join, one_means, strict)
        return against(self._corpora, predictions, coverage, grading)

    def against_each(
        self,
        models: Models,
        coverage: Coverage | None = None,
        *,
        column: str | Sequence[str] | None = None,
        join: JoinKind | None = None,
        one_means: OneMeans | None = None,
        strict: bool = False,
    ) -> SideBySide:
        """`against` for several models: files, a file's columns, or predictions by name."""
        from logic.analysis.predict.against import against_each
        from logic.analysis.predict.grade import Grading

        grading = Grading(column, join, one_means, strict)
        return against_each(self._corpora, models, coverage, grading)

    def fit(
        self,
        predictions: Predictions,
        criteria: Criteria = Criteria(),
        *,
        also: Iterable[CollapseSpec] | CollapseSpec = (),
        tries: int = 28,
        column: str | None = None,
        join: JoinKind | None = None,
        one_means: OneMeans | None = None,
        strict: bool = False,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Fit:
        """The collapse whose verdicts best tell a model's right answers from its wrong ones.

        The collapse is put together from merges, such as of two labels, and `also` names rule files
        as more to choose from. `tries` is the number of merges of labels on offer, and of steps
        that the search may take. `seed` seeds the folds and the resamples. The options that grade
        `predictions` are as for `against`.
        """
        from logic.analysis.predict.against import by_name
        from logic.analysis.predict.grade import Grading, mark
        from logic.search.fit.fit import fit

        model = by_name([mark(predictions, self.test, Grading(column, join, one_means, strict))])
        (fitted,) = fit(
            self._corpora, model, criteria, also=also, tries=tries, seed=seed, progress=progress
        )
        return fitted

    def audit(self) -> Audit:
        """Test examples that training has too, duplicates, unseen words and single witnesses."""
        from logic.analysis.audit import audit

        return audit(self._corpora)

    def report(
        self,
        collapses: Collapses = None,
        criteria: Criteria = Criteria(),
        *,
        against: Predictions | None = None,
        models: Models | None = None,
        column: str | Sequence[str] | None = None,
        join: JoinKind | None = None,
        one_means: OneMeans | None = None,
        strict: bool = False,
        fit: bool = True,
        examples: int = 3,
        seed: int = 0,
    ) -> Report:
        """Coverage, the test examples with their reasons, and an audit, for `report_html`.

        Without collapses, the default ones that differ. `against` is one model, and `models` are
        several. `column`, `join`, `one_means` and `strict` are as for `against`. With `fit`, the
        report says what each model learned, and `seed` seeds that search. `to_json` explains so
        many `examples` of each type under each collapse.
        """
        from logic.analysis.report.report import graded_models, report

        if against is None and not models:
            return report(self._corpora, collapses, criteria, examples, {}, {})

        from logic.analysis.predict.grade import Grading
        from logic.search.fit.fit import can_fit
        from logic.search.fit.fit import fit as fit_each

        grading = Grading(column, join, one_means, strict)
        graded = graded_models(self._corpora, against, models, grading)
        to_fit = {name: answers for name, answers in graded.items() if fit and can_fit(answers)}
        fits = fit_each(self._corpora, to_fit, criteria, seed=seed) if to_fit else []
        fit_of_model = {result.model: result for result in fits}
        return report(self._corpora, collapses, criteria, examples, graded, fit_of_model)

    def discover(
        self,
        merges: int | None = None,
        collapse: CollapseSpec = "last",
        criteria: Criteria = Criteria(),
        *,
        types: str | Iterable[str] = (),
        target: float | None = None,
        keep_apart: Iterable[Sequence[str]] = (),
        reject: Source | Corpus | None = None,
        time_limit: float = 20.0,
        progress: Progress | None = None,
    ) -> Discovery:
        """The merges of the collapse's classes that admit the most test examples.

        There is an answer for each number of merges up to `merges`, or until the coverage reaches
        `target`. `types` aims at those generalization types only. No two classes in one entry of
        `keep_apart` are merged, and no example of `reject` is admitted.
        """
        from logic.search.discover.discover import discover

        return discover(
            self._corpora,
            merges,
            collapse,
            criteria,
            types=types,
            target=target,
            keep_apart=keep_apart,
            reject=reject,
            time_limit=time_limit,
            progress=progress,
        )

    def repair(
        self,
        collapse: CollapseSpec | None = None,
        criteria: Criteria = Criteria(),
        *,
        types: str | Iterable[str] = (),
        pool: Source | Corpus | None = None,
        budget: int | None = None,
        time_limit: float = 20.0,
        progress: Progress | None = None,
    ) -> Repair:
        """The fewest rows of `pool` that, added to training, make the test set admissible.

        Without a collapse, the notation's default. Without a pool, the test set's own rows measure
        what is missing, and cannot be written. `types` aims at those generalization types only.
        With a `budget`, the result is the best so many rows. `progress` is given lines of text.
        """
        from logic.search.repair.repair import repair

        return repair(
            self._corpora,
            collapse,
            criteria,
            types=types,
            pool=pool,
            budget=budget,
            time_limit=time_limit,
            progress=progress,
        )

    def split(
        self,
        test_size: int,
        fails_under: CollapseSpec | None = None,
        passes_under: CollapseSpec | None = None,
        criteria: Criteria = Criteria(),
        *,
        gate: str | None = None,
        dev_size: int = 0,
        group_by: str | Callable[[Example], Hashable] | None = None,
        atom_divergence: float | None = None,
        may_drop: int = 0,
        seed: int = 0,
        effort: int = 1,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Split:
        """The training set divided, so that its test part fails one collapse and passes another.

        The collapses default to the notation's pair, and `gate` is where every test example must
        stop under the first. No sentence, form or group is in two sets. `group_by` is a column, or
        a function of an example. `atom_divergence` is an upper bound. Up to `may_drop` rows may be
        dropped for a higher compound divergence. `effort` multiplies the steps of the search.
        """
        from logic.search.split.request import SplitRequest
        from logic.search.split.split import split

        request = SplitRequest(
            test_size=test_size,
            dev_size=dev_size,
            fails_under=fails_under or self.defaults.split.fails_under,
            passes_under=passes_under or self.defaults.split.passes_under,
            criteria=criteria,
            gate=gate,
            group_by=group_by,
            atom_divergence=atom_divergence,
            may_drop=may_drop,
            seed=seed,
            effort=effort,
        )
        return split(self._corpora, request, time_limit, progress)

    def augment(
        self,
        collapse: CollapseSpec | None = None,
        *,
        depth: int | None = None,
        times: int = 1,
        least_uses: int | None = None,
        budget: int | None = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Augmented:
        """New training rows that the collapse admits, none of which has a test sentence.

        Without a collapse, the notation's default.

        Words are swapped until each newly admitted (address, word) pair is in `times` rows. A word
        without dependents gets more, until it occurs `least_uses` times in all: by default as often
        as the median word, up to 30.

        Under a collapse of addresses, subtrees are grafted too. `depth` bounds their recursion: by
        default it is one more than training's, and 0 swaps words only.

        `budget` is the most rows. By default it is 50,000, or twice the training set if that is
        more, and the grafts are at most twice the training set.
        """
        from logic.analysis.augment.augment import augment

        return augment(
            self._corpora,
            collapse or self.defaults.augment,
            depth=depth,
            times=times,
            least_uses=least_uses,
            budget=budget,
            seed=seed,
            progress=progress,
        )


def compare(
    splits: Mapping[str, Study] | Iterable[tuple[str, Study]],
    collapses: Collapses = None,
    criteria: Criteria = Criteria(),
    *,
    words: CollapseSpec | None = None,
) -> Splits:
    """Each named study's divergences and coverage, side by side.

    `words` is a collapse of words for the divergences, so that entities can count as one.
    """
    from logic.analysis.compare import side_by_side

    named = splits.items() if isinstance(splits, Mapping) else splits
    corpora = ((name, corpora_of(study)) for name, study in named)
    return side_by_side(corpora, collapses, criteria, words)


def corpora_of(study: Study) -> Corpora:
    """The state behind a study, for the commands that call an analysis directly."""
    return study._corpora
