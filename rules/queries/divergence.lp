% How often the corpora have each unit, for the divergences of Keysers et al. (2020).
%
% A unit is of one of two sorts. An atom is a kind of word: tau says which words count as one. A
% compound is a combination of words at some site of an example, such as a word with its parent. The
% facts count the sites, and the words at each address, which is a path of labels in a tree. In their
% names, "seen" means in training, and "tested" in the test set.
%
% The caller computes a divergence from total/3 and overlap/4. If P and Q are a unit's shares of all
% occurrences in training and in the test set, it is 1 minus the sum over units of P^a * Q^(1-a),
% for a fixed a between 0 and 1. A unit that one corpus lacks adds 0, so it counts only in the totals.

% occurs(Corpus, Sort, Unit, Source, Count): some occurrences of a unit in train or in test. The
%   source only keeps equal counts apart in the sums.
occurs(train, atom, Kind, (Address, Word), Count) :- seen_count(Address, Word, Count), tau(Word, Kind).
occurs(test, atom, Kind, (Address, Word), Count)  :- tested_count(Address, Word, Count),
                                                     tau(Word, Kind).
occurs(train, compound, Compound, Site, Count)    :- compound(Site, Compound),
                                                     seen_site_count(Site, Count).
occurs(test, compound, Compound, Site, Count)     :- compound(Site, Compound),
                                                     tested_site_count(Site, Count).

% total(Corpus, Sort, Count): the occurrences of all units of this sort.
total(Corpus, Sort, Count) :- Corpus = (train; test), Sort = (atom; compound),
    Count = #sum { Times, Unit, Source : occurs(Corpus, Sort, Unit, Source, Times) }.

% shared_unit(Sort, Unit): both corpora have it.
shared_unit(Sort, Unit) :- occurs(test, Sort, Unit, _, _), occurs(train, Sort, Unit, _, _).

% frequency(Corpus, Sort, Unit, Count): how often the corpus has such a unit.
frequency(Corpus, Sort, Unit, Count) :- shared_unit(Sort, Unit), Corpus = (train; test),
    Count = #sum { Times, Source : occurs(Corpus, Sort, Unit, Source, Times) }.

% frequencies(Sort, Train, Test, Unit): both of these counts.
frequencies(Sort, Train, Test, Unit) :- frequency(train, Sort, Unit, Train),
                                        frequency(test, Sort, Unit, Test).

% overlap(Sort, Train, Test, Units): this many units have these two counts.
overlap(Sort, Train, Test, Units) :- frequencies(Sort, Train, Test, _),
                                     Units = #count { Unit : frequencies(Sort, Train, Test, Unit) }.
