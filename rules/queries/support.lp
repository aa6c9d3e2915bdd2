% Counts in place of true and false. Boolean support is a count of at least 1.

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
