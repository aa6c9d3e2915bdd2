% How deep the candidates for a parser's chart nest. chart.lp gives candidate(Term) for each item that
% its rules propose, and drops those that nest too deep. A Term is a constant, or a tuple of a functor
% and arguments: ("/", atom("S"), atom("NP")) is the category S/NP, which has the nesting 1.
%
% What is kept leads to further candidates, so this file can use neither negation nor aggregates. In
% place of a #max, nesting_before takes a running maximum over the arguments, from place 1.
%
% Beside this file come a fact constant(Term) for every leaf that can occur, and for each length
% of tuple the rules that take one apart:
%
%   compound(("/", X1, X2), "/", 2) :- part(("/", X1, X2)).
%   argument(("/", X1, X2), 1, X1)  :- part(("/", X1, X2)).
%   argument(("/", X1, X2), 2, X2)  :- part(("/", X1, X2)).

% part(Term): a candidate, or something inside one.
part(Term) :- candidate(Term).
part(Term) :- argument(_, _, Term).

% functor(Term, Name): the compound is headed by this name.
functor(Term, Name) :- compound(Term, Name, _).

% arity(Term, Arity): it has this many arguments. A constant has none.
arity(Term, Arity) :- compound(Term, _, Arity).
arity(Term, 0)     :- constant(Term).

% argument_nesting(Term, Place, Nesting): the argument at this place nests so deep.
argument_nesting(Term, Place, Nesting) :- argument(Term, Place, Inner), nesting(Inner, Nesting).

% nesting_before(Term, Place, Nesting): its nesting, counting only the arguments before this place.
nesting_before(Term, 1, 0)               :- arity(Term, _).
nesting_before(Term, Place + 1, Nesting) :- nesting_before(Term, Place, Nesting),
                                            argument_nesting(Term, Place, Inner), Inner < Nesting.
nesting_before(Term, Place + 1, Inner + 1) :- nesting_before(Term, Place, Nesting),
                                              argument_nesting(Term, Place, Inner), Inner >= Nesting.

% nesting(Term, Nesting): 0 for a constant, and otherwise one more than its deepest argument.
nesting(Term, Nesting) :- nesting_before(Term, Place, Nesting), arity(Term, Place - 1).

#defined compound/3.  #defined argument/3.  #defined constant/1.
