% Each run of one repeated label counts once, so ccomp.ccomp.theme is ccomp.theme.

% An address is a path of labels in a tree, and sigma gives it a class. Here a class is a path
% without repeats, as nested pairs: ((root, "ccomp"), "theme"). An address that repeats its parent's
% last label stays in its parent's class.

sigma(Address, root)           :- root(Address).
sigma(Address, Class)          :- child(Parent, Label, Address), sigma(Parent, Class),
                                  last(Parent, Label).
sigma(Address, (Class, Label)) :- child(Parent, Label, Address), sigma(Parent, Class),
                                  not last(Parent, Label).
