"""Which shapes of tree count as the same.

A collapse merges addresses (paths of labels) into *classes*. A *signature* is what is then left of
a shape. If `agent` and `theme` are both in the class `arg`, the shapes {root, agent} and
{root, theme} have the signature {root, arg}. What has a signature is called a *piece*:

    kind        a piece is                                  its signature is
    set         a template: all the addresses of a tree     the set of their classes
    multiset    a template                                  their classes, with repeats
    local       a family: an address with its children      its class, and the set of theirs

Pieces are numbered, and a signature has the number of the first piece that has it.

The files in rules/signatures/ and rules/fast/equal_signatures.lp define all this. That takes clingo
three times as long as all the rest of a run, so while no rule is edited, it is worked out here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from logic.theory.encoding import Encoding
from logic.theory.maps import Maps
from logic.theory.theory import SignatureKind, Theory


class Signatures:
    """The signature of every piece of both corpora. `Encoding` numbers the pieces."""

    def __init__(self, encoding: Encoding, kind: SignatureKind, signature: Sequence[int]) -> None:
        self._encoding, self._is_local = encoding, kind == "local"
        #: For each piece, the number of its signature.
        self.signature = signature
        #: For each template, its pieces: its families, or else itself alone.
        self.of_template: Sequence[Sequence[int]] = (
            encoding.template_families if self._is_local else encoding.templates_alone
        )

    @cached_property
    def trained(self) -> Counter[int]:
        """How often training has each signature."""
        encoding = self._encoding
        piece_counts = encoding.family_counts if self._is_local else encoding.template_counts
        counts: Counter[int] = Counter()
        for piece, count in piece_counts.items():
            counts[self.signature[piece]] += count
        return counts


def signatures_of(theory: Theory, maps: Maps) -> Signatures:
    """The signatures under a theory's rules. `maps.classes` has the class of each address."""
    if not theory.is_unedited:
        return _derived(theory)
    encoding, kind, classes = theory.encoding, theory.signature, maps.classes
    # Collapses with the same classes, such as arg and arg+tau, share the result.
    return encoding.recent.get((kind, classes), lambda: _numbered(encoding, kind, classes))


def _derived(theory: Theory) -> Signatures:
    """As the rules derive signature(Piece, Signature). A piece that they leave out stands alone."""
    encoding, kind = theory.encoding, theory.signature
    derived: dict[int, int] = dict(theory.terms("signature", 2))
    pieces = range(len(encoding.families if kind == "local" else encoding.templates))
    return Signatures(encoding, kind, [derived.get(piece, piece) for piece in pieces])


def _numbered(encoding: Encoding, kind: SignatureKind, classes: Sequence[int]) -> Signatures:
    """As the unedited rules would derive them."""
    first_piece: dict[Hashable, int] = {}
    signature = [
        first_piece.setdefault(spelt_out, piece)
        for piece, spelt_out in enumerate(_spelt_out(encoding, kind, classes))
    ]
    return Signatures(encoding, kind, signature)


def _spelt_out(
    encoding: Encoding, kind: SignatureKind, classes: Sequence[int]
) -> Iterator[tuple[int, ...]]:
    """Each piece's signature as a tuple of classes, sorted where their order does not count."""
    if kind == "local":
        for parent, *children in encoding.families:
            yield classes[parent], *sorted({classes[child] for child in children})
    elif kind == "multiset":
        for addresses in encoding.template_addresses:
            yield tuple(sorted([classes[address] for address in addresses]))
    else:
        for addresses in encoding.template_addresses:
            yield tuple(sorted({classes[address] for address in addresses}))
