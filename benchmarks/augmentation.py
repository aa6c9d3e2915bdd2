"""What `kanlog augment` costs, and what its rows do for cogs_lstm.py on COGS and GeoQuery.

Each seed trains eight times, for about half an hour of one core in all. With 0 seeds, nothing is
trained. With --t5, geoquery_t5.py is fine-tuned too, once without the new rows and once with them.

usage: augmentation.py [SEEDS] [--t5]
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from harness import DATA, alternate, kanlog, script, seconds_and_megabytes, table, timed

TRAIN, GEN = (DATA / "cogs-varfree" / name for name in ("train.tsv", "gen.tsv"))
DEEP = ["-c", "arg+tau", "--depth", 12]
COGS_OPTIONS = [["-c", "tau"], ["-c", "arg+tau"], [*DEEP, "--budget", 60_000]]
STRUCTURAL = ["obj_pp_to_subj_pp", "pp_recursion", "cp_recursion"]


def run(command: list[object]) -> dict:
    return json.loads(timed(command)[1])


def cost(folder: Path) -> None:
    commands = {"coverage": kanlog("coverage", TRAIN, GEN)}
    for options in COGS_OPTIONS:
        name = " ".join(map(str, options))
        commands[name] = kanlog("augment", TRAIN, GEN, *options, "-o", folder / "new.tsv")
    times = alternate(commands, 3)
    table(["command", "s", "ratio"], ([k, t, t / times["coverage"]] for k, t in times.items()))

    def at_scale(copies: int) -> list[object]:
        (folder / "train.tsv").write_bytes(TRAIN.read_bytes() * copies)
        options = [*DEEP, "--budget", 30_000 * copies, "-o", folder / "new.tsv"]
        measured = seconds_and_megabytes(kanlog("augment", folder / "train.tsv", *options))
        return [copies, 30_000 * copies, *measured[:2]]

    table(["copies of COGS", "new rows", "s", "MB"], map(at_scale, (1, 10)))


def cogs(folder: Path, seeds: int) -> None:
    def rows():
        for options in COGS_OPTIONS:
            timed(kanlog("augment", TRAIN, GEN, *options, "-o", folder / "new.tsv"))
            for seed in range(seeds):
                files = TRAIN, folder / "new.tsv"
                result = run(script("cogs_lstm.py", *files, "--lexical", "--seed", seed))
                scores = result["gen"], *map(result["by_type"].get, STRUCTURAL), result["test"]
                yield [" ".join(map(str, options)), seed, *map(str, scores)]

    table(["options", "seed", "gen", *STRUCTURAL, "in distribution"], rows())


def as_tokens(source: Path, target: Path) -> Path:
    """Write GeoQuery's rows as the models read them: a question, a tab, and a spaced program."""
    with target.open("w", encoding="utf-8") as out:
        for line in source.read_text(encoding="utf-8").splitlines():
            question, program = json.loads(line).values() if line[0] == "{" else line.split("\t")
            print(question, " ".join(re.findall(r"[(),']|[^\s(),']+", program)), sep="\t", file=out)
    return target


def geoquery(folder: Path, seeds: int, with_t5: bool) -> None:
    def rows():
        for split, suffix in ("template", "json"), ("tmcd", "tsv"):
            train, test = (DATA / f"geoquery/{split}-{part}.{suffix}" for part in ("train", "test"))
            new = folder / f"new.{suffix}"
            timed(kanlog("augment", train, test, "-c", "last", "-o", new))
            train, test, new = (as_tokens(f, folder / f"{f.stem}.txt") for f in (train, test, new))
            for name, files in ("as published", [train]), ("augmented", [train, new]):
                lstm = script("cogs_lstm.py", *files, "--test", test, "--gen", test, "--lexical")
                for seed in range(seeds):
                    result = run([*lstm, "--steps", 2000, "--seed", seed])
                    yield [split, name, "LSTM", seed, str(result["test"])]
                if with_t5 and split == "template":
                    result = run(script("geoquery_t5.py", *files, "--test", test))
                    yield [split, name, "t5-small", 0, str(result["test"])]

    table(["split", "training", "model", "seed", "exact match"], rows())


if __name__ == "__main__":
    numbers = [argument for argument in sys.argv[1:] if argument != "--t5"]
    seeds = int(numbers[0]) if numbers else 3
    with tempfile.TemporaryDirectory() as name:
        cost(Path(name))
        cogs(Path(name), seeds)
        geoquery(Path(name), seeds, "--t5" in sys.argv)
