% Words of one category are alike.

% The map tau gives each word a kind, and words of one kind count as the same. Here the kind is the
% part of speech, such as "noun". A word that has none stands for itself.

tau(Word, Category) :- attr(Word, "category", Category).
