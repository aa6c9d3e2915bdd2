% As last, but an address deeper than any in training is in a class that training lacks.

% An address is a path of labels in a tree, and sigma gives it a class. Here that is its last label,
% as in last.lp. But if training's longest path has three labels, all longer ones are too_deep.

deepest(Most) :- Most = #max { Depth : train_address(Address), depth(Address, Depth) }.

too_deep(Address) :- deepest(Most), depth(Address, Depth), Depth > Most.

sigma(Address, root)     :- root(Address).
sigma(Address, too_deep) :- too_deep(Address).
sigma(Address, Label)    :- last(Address, Label), not too_deep(Address).
