% The last-label collapse, with all prepositions alike.

preposition(Label) :- subtype(Label, "nmod").

sigma(Address, modifier) :- last(Address, Label), preposition(Label).
sigma(Address, Label)    :- last(Address, Label), not preposition(Label).
