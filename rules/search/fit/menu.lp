% The identifications that two corpora offer to `kanlog fit`, whatever a model's results.
%
% An identification is one thing that a model might treat alike: two labels, such as agent and theme;
% a label and a run of it, such as ccomp and ccomp.ccomp; or the words of one category. An address is
% a path of labels. Python reads the three _offer predicates, and prefers those with the most reach.
% seen/2 has the words of training at their addresses, and tested/2 those of the test set.
%
% Beside this file, paths.lp, last.lp and words.lp say what each one means. With facts
% for those that were chosen, they are an ordinary collapse, which the ordinary gates judge.

% edge_label(Label): some address ends in it.
edge_label(Label) :- last(Address, Label).

% follows_itself(Label, Address): the address ends in this label twice over.
follows_itself(Label, Address) :- child(Parent, Label, Address), last(Parent, Label).

% trained_with(Label, Word): training has the word under this label.
trained_with(Label, Word) :- seen(Address, Word), last(Address, Label).

% wanted_with(Label, Word): only the test set has it there.
wanted_with(Label, Word) :- tested(Address, Word), last(Address, Label),
                            not trained_with(Label, Word).

% lends(Label, Other, Word): merging the two labels would license the word under the second.
lends(Label, Other, Word) :- wanted_with(Other, Word), trained_with(Label, Word).

% repeats_offer(Label, Reach): forget the label's repeats, which changes this many addresses.
repeats_offer(Label, Reach) :- edge_label(Label), follows_itself(Label, _),
                               Reach = #count { Address : follows_itself(Label, Address) }.

% leads_to(Label, Category): either corpus has a word of this category under the label.
leads_to(Label, Category) :- trained_with(Label, Word), attr(Word, "category", Category).
leads_to(Label, Category) :- wanted_with(Label, Word), attr(Word, "category", Category).

% akin(Label, Other): two labels lead to one category.
akin(Label, Other) :- leads_to(Label, Category), leads_to(Other, Category), Label != Other.

% mergeable(Label, Other): a model might confuse them. To merge a label of nouns with one of verbs
%   could help only by accident. A label that is akin to none may be merged with any.
mergeable(Label, Other) :- akin(Label, Other).
mergeable(Label, Other) :- edge_label(Label), edge_label(Other), not akin(Label, _).
mergeable(Label, Other) :- edge_label(Label), edge_label(Other), not akin(Other, _).

% merge_offer(Label, Other, Reach): merge two labels, which licenses this many words.
merge_offer(Label, Other, Reach) :- mergeable(Label, Other), Label < Other,
    Reach = #count { Word : lends(Label, Other, Word); Word : lends(Other, Label, Word) }.

% category_offer(Word, Category): merge the words of a category, of which the test set has this one.
category_offer(Word, Category) :- attr(Word, "category", Category), tested(_, Word).
