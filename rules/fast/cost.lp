% What a collapse lets in, as cost.lp derives it, but from counts that Python supplies.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. A
% kind's backing in a class is the number of occurrences in training that count for it there, and it
% is admitted if that reaches min_support. The plain rules are
%
%   upper_size(Class, Size) :- known(Class),
%       Size = #sum { Words, Kind : allows(Class, Kind), kind_size(Kind, Words) }.
%   lower_pairs(Count) :- Count = #count { Address, Word : lower(Address, Word) }.
%
% The first is the number of words that a class admits. The second counts the (address, word) pairs
% for which every word of the kind was seen at every address of the class.
%
% Both depend only on some counts, so whatever has the same counts is given once. A class that has
% 30 words of kinds seen once and 5 of kinds seen twice has a profile P with profile(P, 1, 30) and
% profile(P, 2, 5). A treebank's hundred thousand classes have a few thousand profiles. Python gives
% each class the profile_size of its profile as its upper_size, and reads full_pairs as lower_pairs.

% profile(Profile, Count, Words): in a class with this profile, so many training words are of a kind
%   that has this much backing. Counts stop at min_support.
#defined profile/3.
% blocks(Addresses, Words, Seen, Blocks): a block is the training addresses of a class times the
%   training words of a kind. So many blocks have these sizes, and this many of their pairs seen.
#defined blocks/4.

% profile_size(Profile, Size): the training words that are admitted in a class with this profile.
profile_size(Profile, Size) :- profile(Profile, _, _), min_support(Least),
    Size = #sum { Words, Count : profile(Profile, Count, Words), Count >= Least }.

% full_pairs(Count): the pairs of the blocks that were seen in full, which is lower_pairs/1.
%   Dividing keeps the test within 32 bits.
full_pairs(Count) :- Count = #sum { Seen * Blocks, Addresses, Words :
                                    blocks(Addresses, Words, Seen, Blocks), Seen / Words = Addresses }.
