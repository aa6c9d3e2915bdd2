% What training has under a collapse, by the names that the paper and the gates use.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. The
% paper extends "this word was seen at this address" to classes and kinds. Its left Kan extension,
% lan/2, asks for some address of the class and some word of the kind, so it is just the pairs that
% training has. The right one asks for all of them, and is in fast/ran.lp.
%
% The trained_ predicates come from quotient.lp, or from Python's count of the same. A compound is a
% combination of words.

%! known(Class): the class of some training address.
known(Class) :- trained_class(Class).

%! lan(Class, Kind): some word of this kind was seen at some address of this class.
lan(Class, Kind) :- trained_pair(Class, Kind).

%! pair_support(Class, Kind, Count): the occurrences of words of this kind in this class.
pair_support(Class, Kind, Count) :- trained_pair_count(Class, Kind, Count).

%! seen_compound(Compound): some training example has it.
seen_compound(Compound) :- trained_compound(Compound).
