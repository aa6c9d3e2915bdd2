% With local signatures, a suspect family is compared with the training families of its class.

% piece_shape(Piece, Shape, Parent): each piece is the family of this address.
piece_shape(Family, family(Family), Parent) :- family(Family, Parent).

% member(Shape, Address): the family has this child.
member(family(Family), Address) :- family_child(Family, Address).

% seen_family(Class, Family, Count): a family of the training set, by the class of its address.
seen_family(Class, Family, Count) :- family_count(Family, Count), family(Family, Parent),
                                     sigma(Parent, Class).

% suspect_class(Shape, Class): the class of a suspect's address.
suspect_class(Shape, Class) :- suspect(Template, Shape, Parent), sigma(Parent, Class).

% contender(Shape, Other, Count): the other shape, which training has this often, may be nearest.
contender(Shape, family(Other), Count) :- suspect_class(Shape, Class),
                                          seen_family(Class, Other, Count).
