% As last, with all core argument roles alike.

% An address is a path of labels in a tree, and sigma gives it a class. Here that is its last label,
% as in last.lp, except that agent and ccomp.theme are both in the class arg.

% core(Label): a core argument role in COGS, Universal Dependencies or AMR. A subtype of one,
%   such as "nsubj:pass", counts too.
core("agent"; "theme"; "recipient").
core("nsubj"; "obj"; "iobj").
core("ARG0"; "ARG1"; "ARG2"; "ARG3"; "ARG4"; "ARG5"; "ARG6"; "ARG7"; "ARG8"; "ARG9").
core(Label) :- subtype(Label, ("nsubj"; "obj"; "iobj")).

sigma(Address, root)  :- root(Address).
sigma(Address, arg)   :- last(Address, Label), core(Label).
sigma(Address, Label) :- last(Address, Label), not core(Label).
