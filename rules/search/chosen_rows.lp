% Which parts the examples ask for, and which a training set has if its rows are chosen.
%
% A part is what an example needs training to have: a class of addresses, a signature (the classes of
% a tree), a pair (a kind of word in a class) or a compound (words together). The gates compare each
% asked_ predicate with its trained_ one. This file takes the place of quotient.lp, which derives the
% same from fixed corpora. Here rows and examples are given as their parts.

% trained(Row): the row is in the training set. repair.lp and split.lp choose it.
#defined trained/1.
% row_part(Row, Part): the row has this part.
#defined row_part/2.
% has_part(Line, Sort, Part): the example has this part, which is of this sort.
#defined has_part/3.

% trained_class(Class): a chosen row has it.
trained_class(Class) :- trained(Row), row_part(Row, class(Class)).

% trained_signature(Signature): a chosen row has it.
trained_signature(Signature) :- trained(Row), row_part(Row, signature(Signature)).

% trained_pair(Class, Kind): a chosen row has it.
trained_pair(Class, Kind) :- trained(Row), row_part(Row, pair(Class, Kind)).

% trained_compound(Compound): a chosen row has it.
trained_compound(Compound) :- trained(Row), row_part(Row, compound(Compound)).

% asked_class(Class): some example has it.
asked_class(Class) :- has_part(Line, class, class(Class)).

% asked_signature(Signature): some example has it.
asked_signature(Signature) :- has_part(Line, signature, signature(Signature)).

% asked_pair(Class, Kind): some example has it.
asked_pair(Class, Kind) :- has_part(Line, pair, pair(Class, Kind)).

% asked_compound(Compound): some example has it.
asked_compound(Compound) :- has_part(Line, compound, compound(Compound)).
