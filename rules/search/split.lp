% Which rows make a test set that fails under one collapse and passes under another?
%
% Read with chosen_rows.lp. A row that may be tested is two examples, fails(Row) and passes(Row), one for
% each collapse. They share no address and no piece, so one copy of the gates judges both.

% row(Row): the row may leave the training set.
#defined row/1.
% test_size(Count): the test set has this many rows.
#defined test_size/1.
% wanted(Gate): a verdict that test rows may have under the first collapse.
#defined wanted/1.

%%% Generate

% held(Row): the row is in the test set.
Count { held(Row) : example(fails(Row)) } Count :- test_size(Count).

% dropped(Row): the row is in neither set.
{ dropped(Row) } :- row(Row), not held(Row).

%%% Define

% trained(Row): the row is in the training set.
trained(Row) :- row(Row), not held(Row), not dropped(Row).

%%% Test

:- held(Row), not verdict(fails(Row), Gate) : wanted(Gate).
:- held(Row), not verdict(passes(Row), admissible).

%%% Optimise: keep the most training data.

#minimize { 1, Row : dropped(Row) }.

#show held/1.
#show dropped/1.
