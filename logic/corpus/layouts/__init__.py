"""The file around the forms: its lines, its cells, and which column is which.

A *form* is a meaning as text, such as `size(state(ohio))`. A *layout* is one way for a file to hold
rows of forms and sentences. Here the forms are in `functional` notation in column 1, counted from
0, and the sentences in column 0:

>>> from logic.corpus.layouts import columns, options, table, text
>>> lines = text.Block(1, ["question;program", "How big is Ohio?;size(state(ohio))"])
>>> columns.choose_columns(table.TableReader("geo.csv", [lines]), options.ReadOptions())[:3]
('functional', 1, 0)

Read `text` (a file as lines), `rows` (what a `Layout` is), `table` and `columns`, and then
`records`, which puts them together. The layouts are in these files:

    separated values         `delimited`, with `splitter` and `header`
    IN: … OUT: …             `in_out`
    JSON                     `json_lines` and `json_paths`; `json_columns` chooses between them
    records that span lines  `treebank` and `bracketed`, which build on `multiline`

What is not one file of lines poses as JSON Lines: see `json_document`, `pairs` and `frames`.
"""
