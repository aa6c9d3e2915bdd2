% Under --ordered, occurrences in the preceding classes count too, towards --min-support or its
% default of 1.
%
% A class is some addresses (paths of labels in a tree) that count as one. trained_step(Lower,
% Class) says that an address of Class has its parent in Lower, and a class precedes all that such
% steps lead to. So if training has a noun as an agent, and a modifier below an agent, then a noun
% is admitted as a modifier.
%
% A pair is a kind of word in a class. The test set has the asked pairs, and pair_support/3 says how
% often training has one. ordered_lan/2 says that training has it in the class or in a preceding
% one. This file is read with graded.lp, which derives offers/2 for each pair whose backing reaches
% --min-support.

% draws_on(Class, Lower): precedes(Lower, Class), for the classes of test pairs alone.
draws_on(Class, Class) :- asked_pair(Class, _), known(Class).
draws_on(Class, Lower) :- draws_on(Class, Middle), trained_step(Lower, Middle).

% counted(Pair, Count): pair_support/3 with one key, so that the grounder looks pairs up below, and
%   does not walk through all the classes of a kind.
counted((Class, Kind), Count) :- pair_support(Class, Kind, Count).

% backing(Class, Kind, Count): the occurrences that speak for a word of this kind in this class.
backing(Class, Kind, Count) :- asked_pair(Class, Kind),
    Count = #sum { Times, Lower : draws_on(Class, Lower), Pair = (Lower, Kind), counted(Pair, Times) }.

%! allows(Class, Kind): a word of this kind is admitted at an address of this class. These can be as
%   many as classes times words, so the gates read offers/2.
allows(Class, Kind) :- ordered_lan(Class, Kind), min_support(Least),
    #sum { Times, Lower : precedes(Lower, Class), Pair = (Lower, Kind), counted(Pair, Times) } >= Least.
