% Each address of a template has a signature of its own: its class, with the set of its children's
% classes. The pieces are families.

% needs(Template, Piece): a test template is supported only if this piece's signature is.
needs(Template, Family) :- test_family(Template, Family).

% supplies(Piece, Count): the training set has the piece this many times.
supplies(Family, Count) :- family_count(Family, Count).

% feature(Piece, Feature): the class of the family's own address, or of a child, with its weight.
feature(Family, (Weight / 3, own(Class))) :- family(Family, Parent), code(Parent, (Weight, Class)).
feature(Family, (Weight, below(Class)))   :- family_child(Family, Address),
                                             code(Address, (Weight, Class)).
