% What follows from the tree of addresses. An address is a path of labels from the root of an
% example, such as agent.nmod_in. The facts give root(Address), the empty path, and child(Parent,
% Label, Address) for each other one.

%! address(Address): it occurs in either corpus.
address(Address) :- root(Address).
address(Address) :- child(Parent, Label, Address).

%! last(Address, Label): its last label. The root has none.
last(Address, Label) :- child(Parent, Label, Address).

%! depth(Address, Depth): the number of its labels.
depth(Address, 0)         :- root(Address).
depth(Address, Depth + 1) :- child(Parent, Label, Address), depth(Parent, Depth).

% prefix(Above, Address): the first lies on the path from the root to the second, or is the second.
prefix(Address, Address) :- address(Address).
prefix(Above, Address)   :- child(Parent, Label, Address), prefix(Above, Parent).
