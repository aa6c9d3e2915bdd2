"""Simulated annealing over splits: it drops fewer rows, and steers the two divergences.

A *division* puts each row in training, dev or test, or drops it. It is *sound* if each held-out row
has some *part* (such as "cat as an agent") that is withheld from training, and nothing else amiss.
The *divergences* say how far the test set's frequencies are from training's: that of words should
be low, and that of words together high.

Each step either withholds a part or gives a row back to training, and moves whatever other rows
must follow (`Sets`). A step is kept if the division is still sound and its `Energy` has not risen
by too much. The sets may have the wrong sizes on the way. The result is the division with the right
sizes that has the fewest `Flaws`.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from itertools import count

from logic.search.split.energy import NO_FLAWS, Aim, Energy
from logic.search.split.sets import Sets
from logic.search.split.task import Division, RowPlace, Task, dropped_in
from logic.search.split.withholding import Withholding

#: The temperature falls geometrically over a run. These were tuned with the prices in energy.py.
_FIRST_HEAT, _LAST_HEAT = 3.0, 0.05
#: The length of a run, in units of `Sets.work`: so much for each held-out row, within limits.
_WORK_PER_ROW, _LEAST_WORK, _MOST_WORK = 40_000, 200_000, 15_000_000
#: Several short runs find better splits than one long run, which seldom leaves its first valley.
_RUNS = 2
_STEPS_BETWEEN_REPORTS = 500


def anneal(
    task: Task, corpus: Withholding, start: Division, aim: Aim, effort: int, chance: random.Random
) -> Iterator[Division]:
    """From time to time, the best division so far. `effort` multiplies the number of runs.

    No division drops more rows than `start` does, unless `aim.may_drop` allows it. A run's length
    is counted in work and never in seconds, so that a seed gives the same result on any machine.
    """
    held_out = sum(aim.sizes)
    most_dropped = max(dropped_in(start), aim.may_drop)
    # Only a part whose rows can all leave training can be withheld.
    rare_parts = [
        part for part, rows in corpus.holders.items() if len(rows) <= held_out + most_dropped
    ]
    places = list(aim.sizes.by_place())
    run_length = min(max(_WORK_PER_ROW * held_out, _LEAST_WORK), _MOST_WORK)
    sets = Sets(task, corpus, start)

    def try_step(energy: Energy, share_done: float) -> bool:
        """Take a random step and keep it, or else undo it. Returns whether it was kept."""
        if rare_parts and chance.random() < 0.5:
            is_sound = sets.withhold(chance.choice(rare_parts), chance.choice(places))
        else:
            is_sound = sets.give_back(chance)
        heat = _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** share_done
        # The Metropolis rule: a rise r is accepted with probability exp(-r / heat).
        allowed_rise = -heat * math.log(1 - chance.random())
        is_allowed = is_sound and sets.sizes[RowPlace.DROPPED] <= most_dropped
        if is_allowed and energy.accept_below(allowed_rise):
            sets.keep_step()
            return True
        sets.undo_step()
        return False

    best, best_flaws = start, Energy(sets, aim).flaws()
    for _ in range(effort * _RUNS):
        sets.reset(start)
        energy = Energy(sets, aim)
        share_done = 0.0
        for step in count():
            if share_done >= 1 or best_flaws == NO_FLAWS:
                break
            if step % _STEPS_BETWEEN_REPORTS == 0:
                yield best
            is_kept = try_step(energy, share_done)
            if is_kept and energy.has_right_sizes() and (flaws := energy.flaws()) < best_flaws:
                best, best_flaws = sets.places.copy(), flaws
            share_before, share_done = share_done, sets.work / run_length
            energy.adjust_prices(share_done - share_before)
    yield best
