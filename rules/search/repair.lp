% Which rows of a pool, added to training, make the test examples admissible?
%
% An example is admissible if training has all its parts, such as a word in a class. Here rows and
% examples hold only the parts that training lacks. chosen_rows.lp gives training the parts of the
% rows that are chosen, and from those the gates derive part_fails/2 and verdict/2.

% pooled(Row): the row may be added.
#defined pooled/1.
% budget(Count): at most this many may be added. Without a budget, nothing may be left failing.
#defined budget/1.
% worth(Line, Count): the example stands for this many test examples.
#defined worth/2.

%%% Generate

% trained(Row): the row is added to the training set.
{ trained(Row) } :- pooled(Row).

%%% Define

% trained_class(Class): classes need no test of their own, as an unknown one also offers no word.
trained_class(Class) :- asked_pair(Class, Kind).

%%% Test

:- budget(Count), #count { Row : trained(Row) } > Count.
:- not budget(_), part_fails(Part, Gate).

%%% Optimise: leave the fewest examples failing, then add the fewest rows.

#minimize { Count@2, Line : worth(Line, Count), not verdict(Line, admissible) }.
#minimize { 1@1, Row : trained(Row) }.

#show trained/1.
