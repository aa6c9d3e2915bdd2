% Each address of a template has a signature of its own: its class, with the set of its children's
% classes. A test example needs training to have all of these, but not in one tree.
%
% An address is a path of labels in a tree, and a class is some addresses that count as one. A
% template is all the addresses of a tree. A piece is what has a signature, and here that is a
% family, one address with its children. fast/equal_signatures.lp gives two pieces one signature if
% they have the same features. It sorts them first by the sum of their features' weights, so a
% feature is (Weight, Name), and code/2 gives an address's class in that form.

% needs(Template, Piece): a test template is supported only if this piece's signature is.
needs(Template, Family) :- test_family(Template, Family).

% supplies(Piece, Count): the training set has the piece this many times.
supplies(Family, Count) :- family_count(Family, Count).

% feature(Piece, Feature): the class of the family's own address, or of a child, with its weight.
%   A class weighs less as the parent, so that swapping a parent and its child changes the sum.
feature(Family, (Weight / 3, own(Class))) :- family(Family, Parent), code(Parent, (Weight, Class)).
feature(Family, (Weight, below(Class)))   :- family_child(Family, Address),
                                             code(Address, (Weight, Class)).
