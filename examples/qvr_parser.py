"""Train a parser that can write only well-typed terms, and grade it by gate.

usage: qvr_parser.py TRAIN TEST PREDICTIONS.jsonl [--seconds 25] [--model HUGGING_FACE_NAME]
"""

import argparse
import random
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence

from logic.corpus import read_corpus, write_form
from qvr_bridge import loads
from qvr_bridge.induction import induce

WIDTH, BATCH = 128, 32


class GruWords(nn.Module):
    """A vector for each word. Training hides some words, so that unknown ones are no surprise."""

    def __init__(self, sentences):
        super().__init__()
        self.numbers = {w: n for n, w in enumerate(sorted({w for s in sentences for w in s}), 1)}
        self.embed = nn.Sequential(nn.Embedding(len(self.numbers) + 1, WIDTH), nn.Dropout(0.4))
        self.gru = nn.GRU(WIDTH, WIDTH // 2, bidirectional=True)

    def forward(self, sentences):
        numbers = [torch.tensor([self.numbers.get(w, 0) for w in s]) for s in sentences]
        packed = pack_sequence(numbers, enforce_sorted=False)
        hidden = (torch.rand(packed.data.shape) < 0.05) & self.training
        embedded = self.embed(packed.data.masked_fill(hidden, 0))
        states = self.gru(packed._replace(data=embedded))[0]
        return pad_packed_sequence(states._replace(data=states.data + embedded), True)[0]


class PretrainedWords(nn.Module):
    """The same from a Hugging Face model, which is not trained: each word's first piece."""

    def __init__(self, name):
        super().__init__()
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.model = AutoModel.from_pretrained(name).requires_grad_(False)
        self.gru = nn.GRU(self.model.config.hidden_size, WIDTH // 2, bidirectional=True)
        self.vectors = {}

    def forward(self, sentences):
        for words in set(map(tuple, sentences)) - self.vectors.keys():
            pieces = self.tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
            firsts = [pieces.word_to_tokens(n).start for n in range(len(words))]
            self.vectors[words] = self.model.eval()(**pieces).last_hidden_state[0, firsts]
        packed = pack_sequence([self.vectors[tuple(s)] for s in sentences], enforce_sorted=False)
        return pad_packed_sequence(self.gru(packed)[0], batch_first=True)[0]


def read(encoder, sentences):
    """The codes and the decoder's keywords. Pairs of words are positions too, for "new york"."""
    states = nn.functional.dropout(encoder(sentences), 0.3, encoder.training)
    mask = pad_sequence([torch.ones(len(s), dtype=torch.bool) for s in sentences], True)
    codes = states.masked_fill(~mask[:, :, None], -torch.inf).amax(1)
    pairs = torch.cat([states[:, :-1, : WIDTH // 2], states[:, 1:, WIDTH // 2 :]], 2)
    padded = [[*s, *[""] * (mask.shape[1] - len(s))] for s in sentences]
    words = [s + [f"{a} {b}" for a, b in pairwise(s)] for s in padded]
    memory, mask = torch.cat([states, pairs], 1), torch.cat([mask, mask[:, 1:]], 1)
    return codes, {"memory": memory, "mask": mask, "words": words}


def fit(model, loss_of, count, seconds):
    """Adam on random batches of the examples, at a rate that falls to 0 as the time runs out."""
    optimizer, start = torch.optim.Adam(model.parameters(), fused=True), time.process_time()
    while (left := 1 - (time.process_time() - start) / seconds) > 0:
        optimizer.param_groups[0]["lr"] = 0.006 * left
        optimizer.zero_grad()
        loss_of(random.sample(range(count), min(BATCH, count))).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
    model.eval()


def parse(train, test, seconds, pretrained=None):
    """A tree for each test example, from a parser that has seen only the training examples."""
    induced = induce(train)
    source = induced.source(WIDTH) + f"decoder Parse : Meaning [depth=20, memory={WIDTH}]"
    decoder = loads(source, vocabularies=induced.vocabularies).decoders["Parse"]
    sentences, terms = [e.sentence.split() for e in train], [induced.term(e) for e in train]
    encoder = PretrainedWords(pretrained) if pretrained else GruWords(sentences)

    def loss_of(rows):
        codes, source = read(encoder, [sentences[row] for row in rows])
        return -decoder.log_prob([terms[row] for row in rows], codes, **source).mean()

    fit(nn.ModuleList([encoder, decoder]), loss_of, len(train), seconds)
    codes, source = read(encoder, [e.sentence.split() for e in test])
    return [induced.tree(term) for term in decoder.greedy(codes, **source)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("train", "test", "predictions"):
        parser.add_argument(name)
    parser.add_argument("--seconds", type=float, default=25, help="CPU time for training")
    parser.add_argument("--model", help="a Hugging Face encoder, in place of learned embeddings")
    given = parser.parse_args()
    torch.set_num_threads(1)
    train, test = read_corpus(given.train).examples, read_corpus(given.test).examples
    trees = parse(train, test, given.seconds, given.model)
    Path(given.predictions).write_text("".join(f"{write_form(t.example())}\n" for t in trees))
    grade = ["predict", given.train, given.test, "--against", given.predictions, "--join", "row"]
    sys.exit(subprocess.call([Path(sys.executable).with_name("kanlog"), *grade]))
