"""Which pieces have the same signature.

A *signature* is what is left of a shape once a collapse has merged its addresses (paths of labels)
into classes. If `agent` and `theme` are both in the class `arg`, the shapes {root, agent} and
{root, theme} have the signature {root, arg}.

A *piece* is what has a signature: all the addresses of a tree, its *template*, or, with local
signatures, one family, which is an address with its children. The files in rules/signatures/ say
when two pieces are alike, and rules/fast/equal_signatures.lp compares them. That takes clingo three
times as long as all the rest of a run, so while those files are unedited, equal sets of classes are
numbered here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from logic.theory.encoding import Encoding
from logic.theory.maps import Maps
from logic.theory.theory import SignatureKind, Theory


class Signatures:
    """The signature of every piece of both corpora. Pieces are numbered as the facts have them."""

    def __init__(self, encoding: Encoding, kind: SignatureKind, signature: Sequence[int]) -> None:
        self._encoding, self._local = encoding, kind == "local"
        #: For each piece, the first one with the same signature.
        self.signature = signature
        #: For each template, its pieces.
        self.of_template: Sequence[Sequence[int]] = (
            encoding.template_families if self._local else encoding.templates_alone
        )

    @cached_property
    def trained(self) -> Counter[int]:
        """How often training has each signature."""
        pieces = self._encoding.family_counts if self._local else self._encoding.template_counts
        counts: Counter[int] = Counter()
        for piece, count in pieces.items():
            counts[self.signature[piece]] += count
        return counts


def signatures_of(theory: Theory, maps: Maps) -> Signatures:
    """As the rules derive them if any was edited, and else by numbering."""
    encoding, kind = theory.encoding, theory.signature
    if not theory.is_unedited:
        derived: dict[int, int] = dict(theory.terms("signature", 2))
        pieces = encoding.families if kind == "local" else encoding.templates
        return Signatures(encoding, kind, [derived.get(n, n) for n in range(len(pieces))])

    def numbered() -> Signatures:
        first: dict[Hashable, int] = {}
        features = enumerate(_features(encoding, kind, maps.classes))
        return Signatures(encoding, kind, [first.setdefault(own, piece) for piece, own in features])

    return encoding.kept((kind, maps.classes), numbered)


def _features(
    encoding: Encoding, kind: SignatureKind, classes: Sequence[int]
) -> Iterable[Hashable]:
    """For each piece, what signatures of this kind compare."""
    class_of = classes.__getitem__  # for `map`, which keeps a treebank's loops in C
    if kind == "local":
        return (
            (classes[parent], *sorted(set(map(class_of, children))))
            for parent, *children in encoding.families
        )
    if kind == "multiset":
        return (tuple(sorted(map(class_of, piece))) for piece in encoding.template_addresses)
    return (tuple(sorted(set(map(class_of, piece)))) for piece in encoding.template_addresses)
