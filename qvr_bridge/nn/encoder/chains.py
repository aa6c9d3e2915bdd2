"""Lists that an encoder reads from the outside in, as a rule with `attention` does.

A *chain* is a run of nodes of one such operation, its *links*, each the last argument of the one
before. Its *head* is the outermost link, and its *end* is the innermost link's last argument. In

    Say(More("a", More("b", Stop)))

the links are the two More nodes, and the end is Stop. A fold goes from the leaves up, so the chain
is turned round: each node is made to read other vectors than those of its own arguments.

    node          in place of   it reads
    outer More    inner More    Stop
    inner More    Stop          outer More
    Say           outer More    inner More

Nodes are known by their numbers in a `TermBatch`, which are in preorder, so that a link comes
before the links inside it.
"""

from __future__ import annotations

import numpy as np

from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.base.batch import TermBatch


class Chains:
    """The chains of a batch. `attending` lists the operations whose rules have `attention`."""

    def __init__(self, batch: TermBatch, attending: list[str]) -> None:
        self.batch = batch
        node_count = batch.node_count
        symbols = [symbol for symbol, op in enumerate(batch.operations) if op.name in attending]
        self.links = links = np.flatnonzero(np.isin(batch.symbol, symbols))
        arities = np.array([len(operation.arguments) for operation in batch.operations])
        last_places = batch.first_child[links] + arities[batch.symbol[links]] - 1
        self._tails = tails = batch.children[last_places]  # each link's last argument
        continues = batch.symbol[tails] == batch.symbol[links]
        # A head is a link that continues no other.
        self._heads = np.setdiff1d(links, tails[continues])

        # Each link points at the next, and the pointers jump until all reach their innermost link.
        innermost = np.arange(node_count)
        innermost[links[continues]] = tails[continues]
        while ((further := innermost[innermost]) != innermost).any():
            innermost = further
        self.innermost = innermost

        head_by_innermost = np.zeros(node_count, np.int64)
        head_by_innermost[innermost[self._heads]] = self._heads
        #: For each link, how many come before it in its chain.
        self.position = np.zeros(node_count, np.int64)
        self.position[links] = batch.depth[links] - batch.depth[head_by_innermost[innermost[links]]]
        # All the links, chain after chain and each from its head inwards. So the links before
        # one at position 2 are the two entries that precede it here.
        self._in_order = links[np.lexsort((links, innermost[links]))]
        self._place_in_order = np.zeros(node_count, np.int64)
        self._place_in_order[self._in_order] = np.arange(len(links))

    def outputs(self, source: Ints) -> Ints:
        """`source`, the number of the vector that stands for each, with the chains turned round.

        A chain's last step is then its innermost link, so that link's vector stands for the head,
        both for the head's parent and as a whole term's code.
        """
        source = source.copy()
        source[self._heads] = self.innermost[self._heads]
        return source

    def rewired(self, read: Ints) -> Ints:
        """`read`, the vector that is read in place of each node, with the chains turned round.

        The head's last argument reads the chain's end, and each later link's reads the link before.
        """
        links, read = self.links, read.copy()
        ends = read[self._tails[np.searchsorted(links, self.innermost[links])]]  # for each link
        read[self._tails] = np.where(self.position[links] > 0, self.batch.parent[links], ends)
        return read

    def before(self, links: Ints) -> Ints:
        """For links at one position, a row with the links before each in its chain."""
        position = self.position[links[0]]
        earlier: Ints = self._in_order[self._place_in_order[links, None] + np.arange(-position, 0)]
        return earlier
