"""Exact match on GeoQuery's random split: examples/qvr_parser.py against a plain attention model.

usage: qvr_parsing.py [SECONDS [SEED]...]

Both have the example's sentence encoder, optimizer and CPU seconds on one thread. The plain model
is a GRU with attention and input feeding, which writes the form a token at a time and cannot copy.
A function and its opening bracket are one token, and so is a quoted name.
An output is ill formed if it does not parse, or gives a word a number of arguments that the word
never has in training.
"""

import random
import re
import sys

import torch
from harness import DATA, HERE, table
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from logic.corpus import Tree, parse_form, read_corpus, tree_key
from logic.errors import KanlogError
from qvr_bridge.nn.parsing import GruWords, read_sentences

sys.path.insert(0, str(HERE.parent / "examples"))
import qvr_parser
from qvr_parser import WIDTH

END, LONGEST = "<end>", 60


class PlainDecoder(nn.Module):
    def __init__(self, tokens):
        super().__init__()
        self.embed, self.cell = nn.Embedding(tokens, WIDTH), nn.GRUCell(2 * WIDTH, WIDTH)
        self.query, self.mix = nn.Linear(WIDTH, WIDTH, bias=False), nn.Linear(2 * WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, tokens)

    def forward(self, state, memory, mask, gold=None):
        """The logits at each step, following the gold tokens or else its own best guesses."""
        token, fed, outputs = torch.zeros(len(state), dtype=torch.long), 0 * state, []
        for step in range(LONGEST if gold is None else gold.shape[1]):
            state = self.cell(torch.cat([self.embed(token), fed], 1), state)
            scores = torch.bmm(self.query(state)[:, None] / WIDTH**0.5, memory.transpose(1, 2))
            attended = torch.bmm(scores.masked_fill(~mask[:, None], -torch.inf).softmax(2), memory)
            fed = torch.tanh(self.mix(torch.cat([state, attended[:, 0]], 1)))
            outputs.append(fed)
            token = self.output(fed).argmax(1) if gold is None else gold[:, step].clamp(min=0)
        return self.output(torch.stack(outputs, 1))


def plain_parse(train, test, seconds):
    forms = [[*re.findall(r"'[^']*'|[^\s']+(?: \()?", example.form), END] for example in train]
    tokens = [END, *sorted({token for form in forms for token in form} - {END})]
    targets = [torch.tensor([tokens.index(token) for token in form]) for form in forms]
    sentences = [example.sentence.split() for example in train]
    encoder, decoder = GruWords(sentences, WIDTH), PlainDecoder(len(tokens))

    def logits(sentences, gold=None):
        codes, memory, mask, _ = read_sentences(encoder, sentences)
        length = max(map(len, sentences))  # the further positions are only for copying
        return decoder(codes, memory[:, :length], mask[:, :length], gold)

    def loss_of(rows):
        gold = pad_sequence([targets[row] for row in rows], True, -100)
        found = logits([sentences[row] for row in rows], gold).flatten(0, 1)
        return nn.functional.cross_entropy(found, gold.flatten(), reduction="sum") / len(rows)

    qvr_parser.fit(nn.ModuleList([encoder, decoder]), loss_of, range(len(train)), seconds)
    trees = []
    for numbers in logits([example.sentence.split() for example in test]).argmax(2).tolist():
        text = " ".join(tokens[number] for number in numbers).partition(END)[0]
        try:
            trees.append(Tree.of(parse_form(text, "functional")))
        except KanlogError:
            trees.append(None)
    return trees


def arities(tree):
    """Each word that has arguments, with their number."""
    below = {pair for _, child in tree.children for pair in arities(child)}
    return below | {(tree.word, len(tree.children))} if tree.children else below


def scores(parse, train, test, seconds, seed):
    random.seed(seed)
    torch.manual_seed(seed)
    trees = parse(train, test, seconds)
    known = set().union(*(arities(Tree.of(example)) for example in train))
    right = sum(
        tree is not None and tree_key(tree.example()) == tree_key(example)
        for tree, example in zip(trees, test, strict=True)
    )
    return f"{right / len(test):.1%}", sum(
        tree is None or not arities(tree) <= known for tree in trees
    )


def main(seconds=25, *seeds):
    torch.set_num_threads(1)
    train, test = (
        read_corpus(DATA / "geoquery" / f"iid-{name}.json").examples for name in ("train", "test")
    )
    rows = (
        (name, seed, *scores(parse, train, test, float(seconds), int(seed)))
        for name, parse in (("typed decoder", qvr_parser.parse), ("plain attention", plain_parse))
        for seed in seeds or (0, 1, 2)
    )
    table(["model", "seed", "exact match", "ill formed"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
