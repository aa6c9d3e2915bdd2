% Predicates, arguments and modifiers only. A control that shows what over-coarsening looks like.

% An address is a path of labels in a tree, and sigma gives it a class. Here that is the broad role
% of its last label: the root and ccomp are pred, agent is arg, and nmod_in is mod. A label without
% a role is a class of its own.

% core(Label): a core argument role in COGS, Universal Dependencies or AMR. A subtype of one,
%   such as "nsubj:pass", counts too.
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
