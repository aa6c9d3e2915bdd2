% How easy a test example should be for a model, from the data alone.
%
% A ladder of six rungs asks ever more of each position. An example's support on a rung is that of
% its rarest position there. A support of N scores N / (N + 1), and ease is the mean of the scores.

% spot(Spot, Address, Head, Word): a numbered position of either corpus, with its parent's word.
#defined spot/4.
% spot_count(Spot, Count): its occurrences in training, unless there are none.
#defined spot_count/2.
% test_spot(Line, Spot): the test example has it.
#defined test_spot/2.

% rung(Rung, Height): the ladder. The first two rungs are about structure, whatever the words.
rung(labels, 1; address, 2; word_label, 3; word_labels, 4; word_head, 5; word_address, 6).

% ending(Address, Label): its last label, or root.
ending(Address, root)  :- root(Address).
ending(Address, Label) :- last(Address, Label).

% endings(Address, Labels): its last two labels.
endings(Address, root)           :- root(Address).
endings(Address, (Above, Label)) :- child(Parent, Label, Address), ending(Parent, Above).

% view(Spot, Rung, View): all that the rung sees of a spot. Spots with one view count together.
view(Spot, labels, Labels)              :- spot(Spot, Address, _, _), endings(Address, Labels).
view(Spot, address, Address)            :- spot(Spot, Address, _, _).
view(Spot, word_label, (Label, Word))   :- spot(Spot, Address, _, Word), ending(Address, Label).
view(Spot, word_labels, (Labels, Word)) :- spot(Spot, Address, _, Word), endings(Address, Labels).
view(Spot, word_head, (Head, Label, Word)) :- spot(Spot, Address, Head, Word),
                                              ending(Address, Label).
view(Spot, word_address, (Address, Word))  :- spot(Spot, Address, _, Word).

% asked_spot(Spot): some test example has it.
asked_spot(Spot) :- test_spot(Line, Spot).

% asked_view(Rung, View): the view of such a spot.
asked_view(Rung, View) :- view(Spot, Rung, View), asked_spot(Spot).

% sighting(Rung, View, Spot, Count): a training spot with this view, and its occurrences.
sighting(Rung, View, Spot, Count) :- view(Spot, Rung, View), spot_count(Spot, Count).

% view_support(Rung, View, Count): the occurrences in training of spots with this view.
view_support(Rung, View, Count) :- asked_view(Rung, View),
    Count = #sum { Times, Spot : sighting(Rung, View, Spot, Times) }.

% spot_support(Spot, Rung, Count): the support of a spot's view.
spot_support(Spot, Rung, Count) :- view(Spot, Rung, View), view_support(Rung, View, Count).

% rung_support(Line, Rung, Count): the least support among the test example's spots.
rung_support(Line, Rung, Least) :- judged(Line), rung(Rung, _),
    Least = #min { Count : test_spot(Line, Spot), spot_support(Spot, Rung, Count) }.

% judged(Line): a test example starts on this line.
judged(Line) :- test_spot(Line, Spot).

% ease(Line, Millionths): the mean of the example's six scores.
ease(Line, Sum / 6) :- judged(Line),
    Sum = #sum { 1000000 - 1000000 / (Count + 1), Rung : rung_support(Line, Rung, Count) }.

% weakness(Spot, Weakness): its least support, on the lowest such rung: (Count, Height, Rung, Spot).
weakness(Spot, (Least, Lowest, Weakest, Spot)) :- asked_spot(Spot),
    (Least, Lowest, Weakest) = #min { (Count, Height, Rung) : spot_support(Spot, Rung, Count),
                                                              rung(Rung, Height) }.

% ease_reason(Line, Rung, Spot, Count): the least weakness among the test example's spots.
ease_reason(Line, Rung, Weakest, Count) :- judged(Line),
    (Count, _, Rung, Weakest) = #min { Weakness : test_spot(Line, Spot), weakness(Spot, Weakness) }.
