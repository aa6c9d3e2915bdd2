% As last, with all core argument roles alike.

% core(Label): a core argument role in COGS, Universal Dependencies or AMR.
core("agent"; "theme"; "recipient").
core("nsubj"; "obj"; "iobj").
core("ARG0"; "ARG1"; "ARG2"; "ARG3"; "ARG4"; "ARG5"; "ARG6"; "ARG7"; "ARG8"; "ARG9").
core(Label) :- subtype(Label, ("nsubj"; "obj"; "iobj")).

sigma(Address, root)  :- root(Address).
sigma(Address, arg)   :- last(Address, Label), core(Label).
sigma(Address, Label) :- last(Address, Label), not core(Label).
