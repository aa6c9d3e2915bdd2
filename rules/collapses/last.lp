% Addresses with the same last label are alike.

sigma(Address, root)  :- root(Address).
sigma(Address, Label) :- last(Address, Label).
