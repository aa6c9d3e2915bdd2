% Which rows make a test set that fails under one collapse and passes under another?
%
% A collapse says what counts as the same, and so what parts an example needs training to have.
% chosen_rows.lp gives training the parts of the trained rows, and from those the gates derive
% verdict/2: admissible, or the first gate that an example fails.
%
% A row that may be held out is several examples. They share no part, so one copy of the gates judges
% them all:
%
%   fails(Row)            under the first collapse, against the training set
%   passes(Row)           under the second collapse, against the training set
%   fails_with_dev(Row)   under the first collapse, against the training and development sets together
%
% The last exists only if there is a development set. Rows named with_dev(Row) supply its parts.

% row(Row): the row may leave the training set.
#defined row/1.
% size(Set, Count): the set, test or dev, has this many rows.
#defined size/2.
% wanted(Gate): a verdict that held-out rows may have under the first collapse.
#defined wanted/1.
% tie(Row, Tie): the row has this sentence, form or group, and so has another row.
#defined tie/2.

%%% Generate

% held(Row, Set): the row is held out, in this set. The gates' example/1 lists what they judge, so
%   it has fails(Row) for just the rows that may be held out.
Count { held(Row, Set) : example(fails(Row)) } Count :- size(Set, Count).

% dropped(Row): the row is in no set.
{ dropped(Row) } :- row(Row), not held(Row, _).

%%% Define

% trained(Row): the row is in the training set.
trained(Row)           :- row(Row), not held(Row, _), not dropped(Row).
trained(with_dev(Row)) :- row(Row), not held(Row, test), not dropped(Row).

% tie_in(Tie, Set): some row of the set has this tie.
tie_in(Tie, train) :- tie(Row, Tie), trained(Row).
tie_in(Tie, Set)   :- tie(Row, Tie), held(Row, Set).

%%% Test

:- held(Row, test), held(Row, dev).
:- tie_in(Tie, Set), tie_in(Tie, Other), Set < Other.

:- held(Row, _), not verdict(fails(Row), Gate) : wanted(Gate).
:- held(Row, _), not verdict(passes(Row), admissible).
:- held(Row, test), size(dev, _), not verdict(fails_with_dev(Row), Gate) : wanted(Gate).

%%% Optimise: keep the most training data.

#minimize { 1, Row : dropped(Row) }.

#show held/2.
#show dropped/1.
