% The left Kan extension of the incidence relation along sigma and tau is a union over each fibre.
% That is the relation's image in the quotient. The right one, an intersection, is in fast/ran.lp.

%! known(Class): the class of some training address.
known(Class) :- trained_class(Class).

%! lan(Class, Kind): some word of this kind was seen at some address of this class.
lan(Class, Kind) :- trained_pair(Class, Kind).

%! pair_support(Class, Kind, Count): the occurrences of words of this kind in this class.
pair_support(Class, Kind, Count) :- trained_pair_count(Class, Kind, Count).

%! seen_compound(Compound): some training example has it.
seen_compound(Compound) :- trained_compound(Compound).
