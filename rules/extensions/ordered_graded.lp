% --ordered with --min-support: occurrences in the preceding classes count too.
%
% A sum over all that precede a class costs its depth. Under id and rec one path leads to each
% class, so a running total serves, and it stops once it is high enough.

%%% Classes that one path leads to

% entry(Lower, Class): a step from another class.
entry(Lower, Class) :- step(Lower, Class), Lower != Class.

% entries(Class, Count): the number of these steps.
entries(Class, Count) :- known(Class), Count = #count { Lower : entry(Lower, Class) }.

% chained(Class): one path leads to it.
chained(Class) :- entries(Class, 0).
chained(Class) :- chain_link(Lower, Class).

% chain_link(Lower, Class): the last step of that path.
chain_link(Lower, Class) :- chained(Lower), entry(Lower, Class), entries(Class, 1).

% recurs(Lower, Kind, Class, Count): the kind occurs before this link, and so often at its end.
recurs(Lower, Kind, Class, Count) :- pair_support(Class, Kind, Count), chain_link(Lower, Class),
                                     ordered_lan(Lower, Kind).

% running(Class, Kind, Count): the kind's occurrences along the path, unless fewer were enough.
running(Class, Kind, Count)       :- pair_support(Class, Kind, Count), chained(Class),
                                     not recurs(_, Kind, Class, _).
running(Class, Kind, Count)       :- short(Lower, Kind, Count), chain_link(Lower, Class),
                                     not lan(Class, Kind).
running(Class, Kind, Count + Own) :- short(Lower, Kind, Count), recurs(Lower, Kind, Class, Own).

% short(Class, Kind, Count): a running total that is still too low.
short(Class, Kind, Count) :- running(Class, Kind, Count), min_support(Least), Count < Least.

%%% The other classes

% traced(Class): it sums over all that precede it.
traced(Class) :- known(Class), not chained(Class).

% drawn(Class, Kind, Lower, Count): one term of such a sum.
drawn(Class, Kind, Lower, Count) :- draws_on(Class, Lower), pair_support(Lower, Kind, Count).

% gathers(Class, Kind): the sum is high enough.
gathers(Class, Kind) :- traced(Class), ordered_lan(Class, Kind), min_support(Least),
                        #sum { Count, Lower : drawn(Class, Kind, Lower, Count) } >= Least.

%%% Both

% offers(Class, Kind): a word of this kind is admitted at an address of this class.
offers(Class, Kind) :- gathers(Class, Kind).
offers(Class, Kind) :- running(Class, Kind, Count), not short(Class, Kind, Count).
offers(Class, Kind) :- offers(Lower, Kind), chain_link(Lower, Class).

% supported(Signature): a piece with this signature is admitted.
supported(Signature) :- signature_support(Signature, Count), min_support(Least), Count >= Least.
