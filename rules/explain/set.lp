% With set signatures, shapes differ only in which classes they have.

% piece_shape(Piece, Shape, Parent): each piece is a whole template.
piece_shape(Template, template(Template), whole) :- test_template(Template).
