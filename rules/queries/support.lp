% How often training has each part of the test set, where the gates ask only whether it does.
%
% A test example is judged by its parts, and has_part/3 lists them. A pair is a kind of word in a
% class of addresses, such as a noun as an argument. A signature is the shape of a tree, or of one
% node with its children; what has that shape is called a piece. A compound is a combination of
% words at some site of an example. The asked parts are those of the test set, and backing/3 counts
% the occurrences that speak for a pair.

% part_support(Part, Count): the occurrences in training that speak for a part of the test set.
part_support(signature(Signature), Count) :- asked_signature(Signature),
                                             trained_signature_count(Signature, Count).
part_support(pair(Class, Kind), Count)    :- asked_pair(Class, Kind), backing(Class, Kind, Count).
part_support(compound(Compound), Count)   :- asked_compound(Compound),
                                             trained_compound_count(Compound, Count).

% some_support(Line, Count): the support of one of the example's parts. A class has none of its own.
some_support(Line, Count) :- has_part(Line, Sort, Part), part_support(Part, Count).
some_support(Line, 0)     :- has_part(Line, Sort, Part), Sort != class, not part_support(Part, _).

%! support(Line, Count): the least support among the example's positions, pieces and compounds.
support(Line, Least) :- example(Line), Least = #min { Count : some_support(Line, Count) }.
