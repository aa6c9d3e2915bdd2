% Without --ordered, only the occurrences in a pair's own class count.

% backing(Class, Kind, Count): the occurrences that speak for a word of this kind in this class.
backing(Class, Kind, Count) :- pair_support(Class, Kind, Count).

%! allows(Class, Kind): a word of this kind is admitted at an address of this class.
allows(Class, Kind) :- offers(Class, Kind).
