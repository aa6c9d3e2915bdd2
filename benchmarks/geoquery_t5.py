"""Fine-tune google-t5/t5-small on rows of a question and a program, and print its exact match.

It needs the package transformers, and some minutes of one core. To keep to that, the
vocabulary is cut down to the pieces that the files use.

usage: geoquery_t5.py TRAIN... --test TEST [--steps N] [--seed N]
"""

import argparse
import json
import random
from pathlib import Path

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

MODEL, BATCH, LEARNING_RATE = "google-t5/t5-small", 16, 1e-3
PAD = 0


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train", nargs="+")
    options.add_argument("--test", required=True)
    options.add_argument("--steps", type=int, default=200)
    options.add_argument("--seed", type=int, default=0)
    given = options.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(given.seed)
    random.seed(given.seed)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def read(path):
        lines = Path(path).read_text(encoding="utf-8").splitlines()
        return [tokenizer(line.split("\t")[:2]).input_ids for line in lines]

    train, test = [row for path in given.train for row in read(path)], read(given.test)
    pieces = sorted({PAD, *(piece for row in train + test for side in row for piece in side)})
    number = {piece: n for n, piece in enumerate(pieces)}
    model = T5ForConditionalGeneration.from_pretrained(MODEL)
    vectors = model.shared.weight.data[pieces]
    model.resize_token_embeddings(len(pieces))
    model.shared.weight.data.copy_(vectors)

    def run(batch):
        questions, programs = (
            torch.nn.utils.rnn.pad_sequence(
                [torch.tensor([number[piece] for piece in text]) for text in side], batch_first=True
            )
            for side in zip(*batch, strict=True)
        )
        labels = programs.masked_fill(programs == PAD, -100)
        with torch.autocast("cpu", torch.bfloat16):
            return model(questions, questions != PAD, labels=labels), programs

    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batches = []
    for step in range(given.steps):
        if not batches:  # rows of like length go together, which halves the padding
            rows = sorted(random.choices(train, k=8 * BATCH), key=lambda row: len(row[1]))
            batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
            random.shuffle(batches)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 - 2 * step / given.steps)
        optimizer.zero_grad()
        run(batches.pop())[0].loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()

    # Greedy decoding gives the gold program just when each piece is the likeliest after its prefix.
    right = 0
    with torch.no_grad():
        for start in range(0, len(test), BATCH):
            output, programs = run(test[start : start + BATCH])
            right += ((output.logits.argmax(-1) == programs) | (programs == PAD)).all(1).sum()
    print(json.dumps({"test": round(int(right) / len(test), 3)}))


if __name__ == "__main__":
    main()
