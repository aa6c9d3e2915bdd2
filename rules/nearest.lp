% The shapes of the training set that are nearest to a given one.
%
% A shape is a set of numbered traits: the classes of a signature, or the addresses of a template.
% This file stands alone, and is grounded afresh for the shapes in question.
%
% Measuring every rival would be slow. The few that have the subject's rarest trait give a bound,
% and a rival that lacks more of its traits than that bound cannot be the nearest.

% subject(Shape, Group): a shape in question, to be compared with the rivals of this group.
#defined subject/2.
% rival(Rival, Group, Count): a shape that the training set has this many times.
#defined rival/3.
% trait(Rival, Trait): a rival has this trait.
#defined trait/2.
% size(Shape, Size): the number of a subject's or a rival's traits.
#defined size/2.
% cue(Shape, Place, Trait): a subject's traits, numbered from 0. Any order gives the same answer,
%   and the rarest first gives it soonest.
#defined cue/3.
% same(Shape, Rival): the subject is this very rival.
#defined same/2.
% min_support(Count): the occurrences that a signature needs.
#defined min_support/1.

%%% Finding rivals by their traits

% span(Shape, Place, Key, Rest): where to look for rivals, and how many traits are left from there.
%   The last place finds the rivals that share nothing.
span(Shape, Place, (Group, Trait), Size - Place) :- subject(Shape, Group), size(Shape, Size),
                                                    cue(Shape, Place, Trait).
span(Shape, Size, (Group, any), 0)               :- subject(Shape, Group), size(Shape, Size).

% sized(Rival, Group, Size): a rival with its size.
sized(Rival, Group, Size) :- rival(Rival, Group, Count), size(Rival, Size).

% filed(Key, Rival, Size): the rival is found under this key.
filed((Group, Trait), Rival, Size) :- sized(Rival, Group, Size), trait(Rival, Trait).
filed((Group, any), Rival, Size)   :- sized(Rival, Group, Size).

% lead(Shape, Place): the first place that finds a rival.
lead(Shape, First) :- subject(Shape, Group),
                      First = #min { Place : span(Shape, Place, Key, Rest), filed(Key, _, _) }.

% sighted(Shape, Rival, Gap): a rival that it finds, whose size is this far from the rest.
sighted(Shape, Rival, |Other - Size|) :- span(Shape, Place, Key, Size), lead(Shape, Place),
                                         filed(Key, Rival, Other).

% least_gap(Shape, Gap): the least of these gaps.
least_gap(Shape, Least) :- lead(Shape, Place), Least = #min { Gap : sighted(Shape, Rival, Gap) }.

% seed(Shape, Rival): a rival that is measured first.
seed(Shape, Rival) :- least_gap(Shape, Gap), sighted(Shape, Rival, Gap).

% seed_overlap(Shape, Rival, Count): the traits that both have.
seed_overlap(Shape, Rival, Count) :- seed(Shape, Rival),
    Count = #count { Trait : cue(Shape, Place, Trait), trait(Rival, Trait) }.

% bound(Shape, Bound): the distance of the closest seed.
bound(Shape, Size + Least) :- size(Shape, Size), seed(Shape, _),
    Least = #min { Other - 2 * Count : seed_overlap(Shape, Rival, Count), size(Rival, Other) }.

% reach(Shape, Key, Size, Slack): a rival that is first found under this key lacks the earlier
%   traits. So it lies beyond the bound unless its size is within the slack of this one.
reach(Shape, Key, Size, Bound - Place) :- bound(Shape, Bound), span(Shape, Place, Key, Size),
                                          Place <= Bound.

% contender(Shape, Rival): a rival that may lie within the bound.
contender(Shape, Rival) :- reach(Shape, Key, Size, Slack), filed(Key, Rival, Other),
                           |Other - Size| <= Slack.

%%% The nearest

% overlap(Shape, Rival, Count): the traits that the subject and a contender both have.
overlap(Shape, Rival, Count) :- seed_overlap(Shape, Rival, Count).
overlap(Shape, Rival, Count) :- contender(Shape, Rival), not seed(Shape, Rival),
    Count = #count { Trait : cue(Shape, Place, Trait), trait(Rival, Trait) }.

% distance(Shape, Rival, Distance): the number of traits that only one of the two has.
distance(Shape, Rival, Size + Other - 2 * Count) :- overlap(Shape, Rival, Count),
                                                    size(Shape, Size), size(Rival, Other).

% least(Shape, Least): the distance of the closest rivals.
least(Shape, Least) :- bound(Shape, Bound),
                       Least = #min { Distance : distance(Shape, Rival, Distance) }.

% close(Shape, Rival): one of these.
close(Shape, Rival) :- least(Shape, Least), distance(Shape, Rival, Least).

% rank(Shape, Rank): the subject itself comes first, and then the more frequent.
rank(Shape, (#inf, Rival))   :- same(Shape, Rival).
rank(Shape, (-Count, Rival)) :- close(Shape, Rival), rival(Rival, Group, Count).

% nearest(Shape, Rival): the closest rival with the first rank.
nearest(Shape, Rival) :- least(Shape, Least), (_, Rival) = #min { Rank : rank(Shape, Rank) }.

% twins(Shape, Count): the occurrences in training of shapes with just the subject's traits.
twins(Shape, Sum) :- subject(Shape, _),
    Sum = #sum { Count, Rival : distance(Shape, Rival, 0), rival(Rival, Group, Count) }.

% scarce(Shape): they are too few to support it.
scarce(Shape) :- twins(Shape, Sum), min_support(Least), Sum < Least.
