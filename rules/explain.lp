% What an explanation says beyond the gates: what licenses a position, and which observed template
% is nearest. It needs order.lp, support.lp and the file in explain/ for the kind of signature.
%
% Only the parts that the facts below name are explained. Whatever does not depend on these facts
% is grounded once, and serves every later explanation.

% explained_pair(Address, Word): a position of an example that is being explained.
#defined explained_pair/2.
% explained_kind(Class, Kind): the class and the kind of word at such a position.
#defined explained_kind/2.
% explained_template(Template): the template of such an example.
#defined explained_template/1.
% ordered: words also flow from a class to those that it precedes.
#defined ordered/0.

%%% Positions

% standing(Address, Word, Class, Kind): the position under the collapse.
standing(Address, Word, Class, Kind) :- explained_pair(Address, Word),
                                        sigma(Address, Class), tau(Word, Kind).

% stopped(Address, Word, Gate): the position fails this gate.
stopped(Address, Word, g1) :- explained_pair(Address, Word), unknown(Address).
stopped(Address, Word, g3) :- explained_pair(Address, Word), unlicensed(Address, Word).

% elsewhere(Address, Word, Other, Count): the word of a failing position was seen at this address.
elsewhere(Address, Word, Other, Count) :- stopped(Address, Word, Gate),
                                          seen_count(Other, Word, Count).

% draws_on(Class, Kind, Source): occurrences in the source class count towards this one.
draws_on(Class, Kind, Class)  :- explained_kind(Class, Kind).
draws_on(Class, Kind, Source) :- explained_kind(Class, Kind), ordered, above(Source, Class).

% above(Source, Class): the order on classes, where it is in use.
above(Source, Class) :- ordered, precedes(Source, Class).

% occurrence(Class, Kind, Address, Word, Count): a training pair under the collapse.
occurrence(Class, Kind, Address, Word, Count) :- witness(Class, Word, Address, Count),
                                                 tau(Word, Kind).

% evidence(Class, Kind, Address, Word, Count): a training pair that speaks for this kind of word
%   in this class.
evidence(Class, Kind, Address, Word, Count) :- draws_on(Class, Kind, Source),
                                               occurrence(Source, Kind, Address, Word, Count).

%%% Shapes. A shape is template(Template); explain/local.lp adds family(Family).

% member(Shape, Address): the shape has this address.
member(template(Template), Address) :- train_member(Template, Address).
member(template(Template), Address) :- test_member(Template, Address).

% trait(Shape, Class, Copy): the shape has this class. explain/multiset.lp adds further copies.
trait(Shape, Class, 1) :- member(Shape, Address), sigma(Address, Class).

% contender(Shape, Other, Count): the other shape, which training has this often, may be nearest.
contender(template(Template), template(Other), Count) :- explained_template(Template),
                                                         observed(Other, Count).

% matched(Shape): there is a shape to compare it with.
matched(Shape) :- contender(Shape, Other, Count).

% distance(Shape, Other, Distance): the number of traits that only one of the two has.
distance(Shape, Other, Distance) :- contender(Shape, Other, Count),
    Distance = #count { Class, Copy : trait(Shape, Class, Copy), not trait(Other, Class, Copy);
                        Class, Copy : trait(Other, Class, Copy), not trait(Shape, Class, Copy) }.

% least_distance(Shape, Least): the distance of the closest contenders.
least_distance(Shape, Least) :- matched(Shape),
                                Least = #min { Distance : distance(Shape, Other, Distance) }.

% close(Shape, Other, Apart): one of these, and the number of addresses that only one of the two has.
close(Shape, Other, Apart) :- least_distance(Shape, Least), distance(Shape, Other, Least),
    Apart = #count { Address : member(Shape, Address), not member(Other, Address);
                     Address : member(Other, Address), not member(Shape, Address) }.

% rank(Shape, Rank): the shape itself comes first, then those with more equal addresses, then the
%   more frequent.
rank(Shape, (-1, -Count, Shape))    :- contender(Shape, Shape, Count).
rank(Shape, (Apart, -Count, Other)) :- close(Shape, Other, Apart), contender(Shape, Other, Count).

% best(Shape, Rank): the first rank.
best(Shape, Best) :- matched(Shape), Best = #min { Rank : rank(Shape, Rank) }.

% nearest(Shape, Other, Count): the nearest shape of the training set, and how often it occurs.
nearest(Shape, Other, -Negated) :- best(Shape, (Apart, Negated, Other)).

% class_difference(Shape, Side, Class, Copy): a trait that is extra in the shape, or missing from it.
class_difference(Shape, extra, Class, Copy)   :- nearest(Shape, Other, Count),
    trait(Shape, Class, Copy), not trait(Other, Class, Copy).
class_difference(Shape, missing, Class, Copy) :- nearest(Shape, Other, Count),
    trait(Other, Class, Copy), not trait(Shape, Class, Copy).

% address_difference(Shape, Side, Address): likewise for addresses.
address_difference(Shape, extra, Address)   :- nearest(Shape, Other, Count),
    member(Shape, Address), not member(Other, Address).
address_difference(Shape, missing, Address) :- nearest(Shape, Other, Count),
    member(Other, Address), not member(Shape, Address).

%%% Pieces. The file in explain/ gives each its shape.

% explained_piece(Template, Piece): a piece of a template that is being explained.
explained_piece(Template, Piece) :- explained_template(Template), needs(Template, Piece).

% suspect(Template, Shape, Parent): the gates find no support for this piece.
suspect(Template, Shape, Parent) :- explained_piece(Template, Piece), not supported_piece(Piece),
                                    piece_shape(Piece, Shape, Parent).

% twins(Shape, Sum): the occurrences in training of shapes with a suspect's traits.
twins(Shape, Sum) :- suspect(Template, Shape, Parent),
    Sum = #sum { Count, Other : distance(Shape, Other, 0), contender(Shape, Other, Count) }.

% cleared(Template, Shape): the piece is a suspect only because the gates do not compare the pieces
%   of a template that fails G1.
cleared(Template, Shape) :- suspect(Template, Shape, Parent), unknown_template(Template),
                            twins(Shape, Sum), min_support(Least), Sum >= Least.

% failing(Template, Shape, Parent, Sum): a piece for which the template fails G2, and its support.
failing(Template, Shape, Parent, Sum) :- suspect(Template, Shape, Parent), twins(Shape, Sum),
                                         not cleared(Template, Shape).

% failing_trait(Shape, Class, Copy): a trait of such a piece.
failing_trait(Shape, Class, Copy) :- failing(Template, Shape, Parent, Sum), trait(Shape, Class, Copy).

% piece_count(Template, Count): the support of one of the template's pieces.
piece_count(Template, Count) :- explained_piece(Template, Piece), piece_support(Piece, Count).
piece_count(Template, Sum)   :- suspect(Template, Shape, Parent), twins(Shape, Sum).

% template_support(Template, Least): the least of these.
template_support(Template, Least) :- explained_template(Template),
                                     Least = #min { Count : piece_count(Template, Count) }.
