% Without --ordered, only the occurrences in a pair's own class count.
%
% A pair is a kind of word in a class of addresses, such as a noun as an argument, and
% pair_support/3 says how often training has it. This file is read with graded.lp, which derives
% offers/2 for each pair whose backing reaches --min-support.

% backing(Class, Kind, Count): the occurrences that speak for a word of this kind in this class.
backing(Class, Kind, Count) :- pair_support(Class, Kind, Count).

%! allows(Class, Kind): a word of this kind is admitted at an address of this class.
allows(Class, Kind) :- offers(Class, Kind).
