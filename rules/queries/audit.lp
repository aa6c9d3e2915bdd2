% Words and pairs on which a split's results hang, for the report's audit.
%
% A pair is a word at an address, which is a path of labels in a tree. tested/2 has the test set's
% pairs, and seen_count/3 those of training.

% unseen_word(Word): a test example has it, and no training sentence does.
unseen_word(Word) :- tested(Address, Word), not train_word(Word).

% single_witness(Address, Word): training has this pair exactly once.
single_witness(Address, Word) :- seen_count(Address, Word, 1).
