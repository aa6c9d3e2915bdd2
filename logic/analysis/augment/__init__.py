"""New training rows: old rows with a word swapped or a subtree grafted, in form and sentence alike.

>>> from logic import Study
>>> rows = [("The cat saw Ivy .", "see ( agent = * cat , theme = Ivy )"),
...         ("Bo fed the owl .", "feed ( agent = Bo , theme = * owl )")]
>>> sorted(example.sentence for example in Study(rows).augment("arg"))
['Bo fed the cat .', 'Ivy fed the owl .', 'The cat saw Bo .', 'The owl saw Ivy .']

Read `augment.py` first. It makes two sorts of row:

- Swaps. `vocabulary.py` collects the words that can be replaced, `hosts.py` asks the rules which
  words may stand where, and `swaps.py` chooses the rows, which `ledger.py` counts. `neighbours.py`
  makes that quicker under compounds.
- Grafts. `chains.py` says what a graft is. `stock.py` cuts `rows.py`'s rows into parts,
  `contexts.py` asks the rules which parts fit together, and `grafts.py` draws them from `piles.py`.
  `drafts.py` joins the parts, and `seams.py` and `recursion.py` check the result.

`families/` has what differs between notations, and `sentences.py` and `articles.py` keep an edited
sentence well written. Every row passes `screen.py`, and `result.py` is what the caller gets.
"""
