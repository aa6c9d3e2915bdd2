% With multiset signatures, shapes also differ in how often they have a class.

% piece_shape(Piece, Shape, Parent): each piece is a whole template.
piece_shape(Template, template(Template), whole) :- test_template(Template).

% placed(Template, Class, Address): the template has this address, of this class.
placed(Template, Class, Address) :- member(template(Template), Address), sigma(Address, Class).

% present(Template, Class): the template has some address of this class.
present(Template, Class) :- placed(Template, Class, Address).

% trait(Shape, Class, Copy): the shape has at least this many positions of this class.
trait(template(Template), Class, 2..Count) :- present(Template, Class),
    Count = #sum { 1, Address                : placed(Template, Class, Address);
                   Times - 1, Address, again : placed(Template, Class, Address),
                                               repeats(Template, Address, Times) }.
