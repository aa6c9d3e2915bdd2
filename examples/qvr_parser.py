"""Train a parser that can write only well-typed terms, and grade it by gate.

usage: qvr_parser.py TRAIN TEST PREDICTIONS.jsonl [--seconds 25] [--model HUGGING_FACE_NAME]
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from logic.corpus import read_corpus, write_form
from qvr_bridge import SemanticParser

WIDTH, BATCH = 128, 32


class PretrainedWords(nn.Module):
    """A sentence encoder: a GRU over the vectors of a Hugging Face model, which is not trained."""

    def __init__(self, name):
        super().__init__()
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.model = AutoModel.from_pretrained(name).requires_grad_(False)
        self.gru = nn.GRU(self.model.config.hidden_size, WIDTH // 2, bidirectional=True)
        self.vectors = {}  # by sentence: for each word, the model's vector of its first piece

    def forward(self, sentences):
        for words in set(map(tuple, sentences)) - self.vectors.keys():
            pieces = self.tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
            firsts = [pieces.word_to_tokens(place).start for place in range(len(words))]
            self.vectors[words] = self.model.eval()(**pieces).last_hidden_state[0, firsts]
        vectors = [self.vectors[tuple(words)] for words in sentences]
        states, _ = self.gru(pack_sequence(vectors, enforce_sorted=False))
        return pad_packed_sequence(states, batch_first=True)[0]


def fit(model, loss_of, pairs, seconds):
    """Adam on random batches of the pairs, at a rate that falls to 0 as the CPU time runs out."""
    optimizer, start = torch.optim.Adam(model.parameters(), fused=True), time.process_time()
    while (share_left := 1 - (time.process_time() - start) / seconds) > 0:
        optimizer.param_groups[0]["lr"] = 0.006 * share_left
        optimizer.zero_grad()
        loss_of(random.sample(pairs, min(BATCH, len(pairs)))).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
    model.eval()


def parse(train, test, seconds, pretrained=None):
    """A tree for each test example, from a parser that has seen only the training examples."""
    encoder = PretrainedWords(pretrained) if pretrained else None  # None: learn from scratch
    parser = SemanticParser(train, encoder, width=WIDTH)
    fit(parser, parser.forward, parser.training_pairs, seconds)
    return parser.parse(example.sentence for example in test)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("train", "test", "predictions"):
        options.add_argument(name)
    options.add_argument("--seconds", type=float, default=25, help="CPU time for training")
    options.add_argument("--model", help="a Hugging Face encoder, in place of learned embeddings")
    given = options.parse_args()
    torch.set_num_threads(1)

    train, test = read_corpus(given.train).examples, read_corpus(given.test).examples
    trees = parse(train, test, given.seconds, given.model)
    Path(given.predictions).write_text("".join(f"{write_form(tree.example())}\n" for tree in trees))

    # Accuracy by gate, that is, by what the training set lacks for each test example.
    grade = ["predict", given.train, given.test, "--against", given.predictions, "--join", "row"]
    sys.exit(subprocess.call([Path(sys.executable).with_name("kanlog"), *grade]))
