% Addresses with the same last label are alike.

% An address is a path of labels in a tree, and sigma gives it a class. Here theme and ccomp.theme
% are both in the class "theme", so a word that was seen at one is admitted at the other.

sigma(Address, root)  :- root(Address).
sigma(Address, Label) :- last(Address, Label).
