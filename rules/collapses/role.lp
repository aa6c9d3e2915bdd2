% Predicates, arguments and modifiers only. A control that shows what over-coarsening looks like.

% core(Label): a core argument role in COGS, Universal Dependencies or AMR.
core("agent"; "theme"; "recipient").
core("nsubj"; "obj"; "iobj").
core("ARG0"; "ARG1"; "ARG2"; "ARG3"; "ARG4"; "ARG5"; "ARG6"; "ARG7"; "ARG8"; "ARG9").
core(Label) :- subtype(Label, ("nsubj"; "obj"; "iobj")).

% role(Label, Role): the label's broad role.
role(("ccomp"; "xcomp"), pred).
role("nmod", mod).
role(Label, mod) :- subtype(Label, "nmod").
role(Label, arg) :- core(Label).

sigma(Address, pred)  :- root(Address).
sigma(Address, Role)  :- last(Address, Label), role(Label, Role).
sigma(Address, Label) :- last(Address, Label), not role(Label, _).
