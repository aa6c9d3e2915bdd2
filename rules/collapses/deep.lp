% As last, but an address deeper than any in training is in a class that training lacks.

deepest(Most) :- Most = #max { Depth : train_address(Address), depth(Address, Depth) }.

too_deep(Address) :- deepest(Most), depth(Address, Depth), Depth > Most.

sigma(Address, root)     :- root(Address).
sigma(Address, too_deep) :- too_deep(Address).
sigma(Address, Label)    :- last(Address, Label), not too_deep(Address).
