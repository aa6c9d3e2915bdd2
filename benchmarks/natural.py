"""`kanlog coverage` against plain Python on natural text, where little repeats.

A small treebank is grown to the wanted size by recombination. Each new sentence starts from a real
one, and each of its subtrees is, with some chance, swapped for another with the same relation
under a head of the same part of speech. Both programs run as whole processes, in turn, and must
print the same figures: once the verdicts alone, and once with each collapse's cost too.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import conllu
from ratios import against_plain

from logic.corpus import read_inventory

SWAP_CHANCE = 0.5
LONGEST = 100  # words


class Recombiner:
    def __init__(self, treebank: list[Path], seed: int) -> None:
        self.random = random.Random(seed)
        self.roots = [
            sentence.to_tree()
            for path in treebank
            for sentence in conllu.parse(path.read_text(encoding="utf-8"))
        ]
        self.subtrees = defaultdict(list)
        stack = list(self.roots)
        while stack:
            tree = stack.pop()
            for child in tree.children:
                self.subtrees[tree.token["upos"], child.token["deprel"]].append(child)
            stack += tree.children

    def sentence(self) -> str:
        while True:
            words = [(self.random.choice(self.roots), 0)]
            for number, (tree, _) in enumerate(words, 1):  # the list grows as it is walked
                for child in tree.children:
                    if self.random.random() < SWAP_CHANCE:
                        like = self.subtrees[tree.token["upos"], child.token["deprel"]]
                        child = self.random.choice(like)
                    words.append((child, number))
                if len(words) > LONGEST:
                    break
            else:
                break
        lines = ["# text = " + " ".join(tree.token["form"] for tree, _ in words)]
        for number, (tree, head) in enumerate(words, 1):
            token = tree.token
            feats = "|".join(map("=".join, (token["feats"] or {}).items()))
            cells = [token[key] for key in ("form", "lemma", "upos", "xpos")]
            cells = [number, *cells, feats, head or "0", token["deprel"], "_", "_"]
            lines.append("\t".join(str(cell or "_") for cell in cells))
        return "\n".join(lines) + "\n\n"

    def write(self, path: Path, size: int) -> Path:
        path.write_text("".join(self.sentence() for _ in range(size)), encoding="utf-8")
        return path


def compare(files: tuple[Path, Path], signature: str, cost: bool, runs: int) -> None:
    kanlog, plain = against_plain(files, runs, cost=cost, signature=signature)
    print(
        f"{signature}, {'with the cost' if cost else 'verdicts only'}: "
        f"kanlog {kanlog:.2f} s, plain {plain:.2f} s, ratio {kanlog / plain:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, nargs="+", help="CoNLL-U files")
    parser.add_argument("--sentences", type=int, default=40_000, help="a tenth are for testing")
    parser.add_argument("--signature", nargs="+", default=["set"])
    parser.add_argument("--runs", type=int, default=3, help="0 only makes the corpus")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the corpus")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        recombiner = Recombiner(arguments.treebank, arguments.seed)
        test_size = arguments.sentences // 10
        train = recombiner.write(folder / "train.conllu", arguments.sentences - test_size)
        test = recombiner.write(folder / "test.conllu", test_size)

        start = time.perf_counter()
        inventory = read_inventory([train, test])
        print(
            f"{inventory.examples:,} sentences, {inventory.pairs.total():,} positions, "
            f"{len({address for address, _ in inventory.pairs}):,} addresses, "
            f"{len(inventory.templates):,} templates, {len(inventory.pairs):,} pairs; "
            f"reading takes {time.perf_counter() - start:.2f} s"
        )
        for signature in arguments.signature if arguments.runs else ():
            for cost in (False, True):
                compare((train, test), signature, cost, arguments.runs)


if __name__ == "__main__":
    main()
