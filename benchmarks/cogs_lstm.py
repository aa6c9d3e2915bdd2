"""A small LSTM parser for variable-free COGS: a real model to test kanlog's claims on.

It trains for about three minutes on one core and prints its exact-match accuracy, in distribution
and on each generalization type. With --lexical it also attends to the input's word vectors, which
lets it translate a word wherever it stands.

usage: cogs_lstm.py TRAIN... [--lexical] [--seed N] [--results FILE]
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

import torch
from torch import nn

DATA = Path(__file__).resolve().parents[2] / "shared/data/cogs-varfree"
PAD, START, END = "<pad>", "<start>", "<end>"
STEPS, BATCH, WORD, STATE = 6000, 64, 64, 128


def read(path):
    rows = (line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines())
    return [
        (
            sentence.split(),
            [START, *(t for t in form.split() if t not in "=,"), END],
            rest[0] if rest else "",
        )
        for sentence, form, *rest in rows
    ]


class Parser(nn.Module):
    def __init__(self, words, lexical):
        super().__init__()
        self.lexical = lexical
        self.embed = nn.Embedding(words, WORD)
        self.encoder = nn.LSTM(WORD, STATE // 2, bidirectional=True, batch_first=True)
        self.decoder = nn.LSTM(WORD, STATE, batch_first=True)
        self.out = nn.Sequential(
            nn.Linear(2 * STATE + lexical * WORD, STATE), nn.Tanh(), nn.Linear(STATE, words)
        )

    def forward(self, sentences, prefixes):
        words = self.embed(sentences)
        memory, states = self.encoder(words)[0], self.decoder(self.embed(prefixes))[0]
        attention = (states @ memory.mT).softmax(-1)
        seen = [attention @ memory, attention @ words] if self.lexical else [attention @ memory]
        return self.out(torch.cat([states, *seen], -1))


def mean(values):
    return round(sum(values) / len(values), 3)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train", nargs="+")
    options.add_argument("--test", default=DATA / "test.tsv")
    options.add_argument("--gen", default=DATA / "gen.tsv")
    options.add_argument("--steps", type=int, default=STEPS)
    options.add_argument("--lexical", action="store_true")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--results", type=Path, help="write 1 or 0 for each row of gen.tsv")
    given = options.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(given.seed)
    random.seed(given.seed)

    train = [row for path in given.train for row in read(path)]
    test, gen = read(given.test), read(given.gen)
    words = [
        PAD,
        *sorted({word for sentence, form, _ in train + test + gen for word in sentence + form}),
    ]
    number = {word: n for n, word in enumerate(words)}

    def by_length(rows):
        """Sentences of one length need no padding, so the encoder needs no mask."""
        groups = defaultdict(list)
        for line, row in enumerate(rows):
            groups[len(row[0])].append(
                (line, *(torch.tensor([number[word] for word in side]) for side in row[:2]))
            )
        return list(groups.values())

    def score(batch):
        _, sentences, forms = zip(*batch, strict=True)
        forms = nn.utils.rnn.pad_sequence(forms, batch_first=True)
        return model(torch.stack(sentences), forms[:, :-1]), forms[:, 1:]

    model = Parser(len(words), given.lexical)
    optimizer, groups = torch.optim.Adam(model.parameters()), by_length(train)
    for step in range(given.steps):
        optimizer.param_groups[0]["lr"] = 0.005 * min(1, 2 - 2 * step / given.steps)
        (group,) = random.choices(groups, list(map(len, groups)))
        logits, wanted = score(random.choices(group, k=BATCH))
        optimizer.zero_grad()
        nn.functional.cross_entropy(
            logits.flatten(0, 1), wanted.flatten(), ignore_index=0
        ).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()

    @torch.no_grad()
    def right(rows):
        """Greedy decoding is right just when each gold token is the likeliest after its prefix."""
        found = {}
        for group in by_length(rows):
            logits, wanted = score(group)
            matches = ((logits.argmax(-1) == wanted) | (wanted == 0)).all(1).tolist()
            found.update(zip((row[0] for row in group), matches, strict=True))
        return [int(found[line]) for line in range(len(rows))]

    results, by_type = right(gen), defaultdict(list)
    for (_, _, kind), result in zip(gen, results, strict=True):
        by_type[kind].append(result)
    print(
        json.dumps(
            {
                "test": mean(right(test)),
                "gen": mean(results),
                "by_type": {k: mean(v) for k, v in sorted(by_type.items())},
            }
        )
    )
    if given.results:
        given.results.write_text("correct\n" + "".join(f"{result}\n" for result in results))


if __name__ == "__main__":
    main()
