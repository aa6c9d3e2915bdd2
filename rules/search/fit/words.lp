% The kinds of words in a collapse that `kanlog fit` makes. tau gives a word its kind. With the fact
% words_alike("noun"), all nouns have one kind. A word that tau does not map is a kind of its own.

% words_alike(Category): the words of this category are alike.
#defined words_alike/1.

tau(Word, Category) :- words_alike(Category), attr(Word, "category", Category).
