% The classes of addresses in a collapse that `kanlog fit` makes, if it looks only at last labels.
% An address is a path of labels in a tree, and sigma gives it its class. So theme and ccomp.theme
% have one class, and with the fact merged("agent", "theme") so has agent.

% merged(Label, Other): the second label counts as the first.
#defined merged/2.

% Only the last label counts.
sigma(Address, root)  :- root(Address).
sigma(Address, Label) :- last(Address, Other), merged(Label, Other).
sigma(Address, Label) :- last(Address, Label), not merged(_, Label).
