% How easy a test example should be for a model, from the data alone.
%
% A position is one word of an example at its address, which is the path of labels that leads to it.
% A ladder of six rungs asks ever more of each position. Each rung has a view of it, and its support
% there is the number of training positions with the same view. For barn at ccomp.agent.nmod_in,
% under the word cat, the views are:
%
%   labels         agent.nmod_in, the last two labels
%   address        ccomp.agent.nmod_in
%   word_label     barn at nmod_in
%   word_labels    barn at agent.nmod_in
%   word_head      barn at nmod_in, under cat
%   word_address   barn at ccomp.agent.nmod_in
%
% An example's support on a rung is that of its rarest position there. A support of N scores
% N / (N + 1), and ease is the mean of the scores. An example is known by its line.
%
% position(Line, Address, Word) gives the test examples, and tested/2 their distinct pairs of an
% address and a word. seen_count/3 says how often training has such a pair.

% seen_under(Address, Link, Count): training has the link this often at this address. A link is a
%   word with its parent's word. Links with the same counts at every address share one number.
#defined seen_under/3.
% link(Line, Address, Link): the link at one of the test example's positions.
#defined link/3.

% rung(Rung, Height): the ladder. The first two rungs are about structure, whatever the words.
rung(labels, 1; address, 2; word_label, 3; word_labels, 4; word_head, 5; word_address, 6).

% ending(Address, Label): its last label, or "" for the root.
ending(Address, "")    :- root(Address).
ending(Address, Label) :- last(Address, Label).

% endings(Address, Labels): its last two labels.
endings(Address, "")             :- root(Address).
endings(Address, (Above, Label)) :- child(Parent, Label, Address), ending(Parent, Above).

%%% The distinct parts of the test set. A support of 0 is left out.

% address_view(Address, Rung, View): what a rung that ignores words sees of the address.
address_view(Address, labels, Labels)   :- endings(Address, Labels).
address_view(Address, address, Address) :- address(Address).

% word_view(Address, Rung, View): what a rung sees of the address, beside the word there.
word_view(Address, word_label, Label)     :- ending(Address, Label).
word_view(Address, word_labels, Labels)   :- endings(Address, Labels).
word_view(Address, word_address, Address) :- address(Address).

% sighting(Rung, View, Source, Count): so many training positions of which the rung has this view.
%   The source only keeps equal counts apart in the sum.
sighting(Rung, View, (Address, Word), Count)       :- seen_count(Address, Word, Count),
                                                      address_view(Address, Rung, View).
sighting(Rung, (View, Word), Address, Count)       :- seen_count(Address, Word, Count),
                                                      word_view(Address, Rung, View).
sighting(word_head, (Label, Link), Address, Count) :- seen_under(Address, Link, Count),
                                                      ending(Address, Label).

% sighted(Rung, View): the rung has this view of some training position.
sighted(Rung, View) :- sighting(Rung, View, Source, Count).

% view_support(Rung, View, Count): the rung has this view of so many training positions.
view_support(Rung, View, Count) :- sighted(Rung, View),
                                   Count = #sum { Times, Source : sighting(Rung, View, Source, Times) }.

% address_rung(Address, Rung, Count): the support of any position at this address.
address_rung(Address, Rung, Count) :- address_view(Address, Rung, View),
                                      view_support(Rung, View, Count).

% tested_view(Address, Word, Rung, View): what a rung sees of a test pair.
tested_view(Address, Word, Rung, (View, Word)) :- tested(Address, Word),
                                                  word_view(Address, Rung, View).

% word_rung(Address, Word, Rung, Count): the support of a test position with this word here.
word_rung(Address, Word, Rung, Count) :- tested_view(Address, Word, Rung, View),
                                         view_support(Rung, View, Count).

% link_rung(Label, Link, Count): on word_head, the support of a position with this ending and link.
link_rung(Label, Link, Count) :- view_support(word_head, (Label, Link), Count).

% score(Count, Millionths): what a support is worth.
score(0, 0).
score(Count, 1000000 - 1000000 / (Count + 1)) :- view_support(Rung, View, Count).

%%% Examples. `kanlog predict` folds the parts in this way without a fact for every position.

% shows(Line, Address, Rung, View): the rung has this view of a position of the test example.
shows(Line, Address, Rung, View)               :- position(Line, Address, Word),
                                                  address_view(Address, Rung, View).
shows(Line, Address, Rung, View)               :- position(Line, Address, Word),
                                                  tested_view(Address, Word, Rung, View).
shows(Line, Address, word_head, (Label, Link)) :- link(Line, Address, Link), ending(Address, Label).

% footing(Line, Address, Rung, Count): that position's support on the rung.
footing(Line, Address, Rung, Count) :- shows(Line, Address, Rung, View),
                                       view_support(Rung, View, Count).
footing(Line, Address, Rung, 0)     :- shows(Line, Address, Rung, View), not sighted(Rung, View).

% rung_support(Line, Rung, Count): the least support among the test example's positions.
rung_support(Line, Rung, Least) :- example(Line), rung(Rung, _),
                                   Least = #min { Count : footing(Line, Address, Rung, Count) }.

% weakest(Line, Address, Rung, Count): the reason for the example's ease. It is the least support,
%   on the lowest rung that has it, at the first address that has it there.
weakest(Line, Address, Rung, Least) :- example(Line), rung(Rung, Lowest),
    (Least, Lowest, Address) = #min { (Count, Height, Place) : footing(Line, Place, AnyRung, Count),
                                                               rung(AnyRung, Height) }.

% ease(Line, Millionths): the mean of the example's six scores.
ease(Line, Sum / 6) :- example(Line),
    Sum = #sum { Score, Rung : rung_support(Line, Rung, Count), score(Count, Score) }.
