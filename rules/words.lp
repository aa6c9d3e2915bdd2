% What is known about words, from the facts of corpus.lp.
%
% A category is a part of speech. category_count/3 says how often the corpus gives a word each one,
% and listed/3 has what the corpus's features or the user's lexicon say outright.

%! attr(Word, Key, Value): an attribute of the word. Its "category" is the one that the lexicon
%   lists, or else its most frequent one in training, and on a tie the first in alphabetical order.
attr(Word, Key, Value)           :- listed(Word, Key, Value).
attr(Word, "category", Category) :- category_count(Word, Category, Count),
                                    not outranked(Word, Category).

% outranked(Word, Category): the word has a better claim to another category.
outranked(Word, Category) :- category_count(Word, Category, Count),
                             category_count(Word, Other, OtherCount),
                             (-OtherCount, Other) < (-Count, Category).
outranked(Word, Category) :- category_count(Word, Category, Count), listed(Word, "category", Other).

% train_word(Word): it stands at some position of the training set.
train_word(Word) :- seen(Address, Word).
