% The shape of the training set that is nearest to a given one, and how the two differ.
%
% A shape is a template, or the children of a family. This file stands alone: it is grounded afresh
% for the shapes in question, with numbers for addresses and classes.

% subject(Shape, Group): a shape in question. Only shapes of one group are compared.
#defined subject/2.
% rival(Shape, Group, Count): a shape that the training set has this many times.
#defined rival/3.
% same(Shape, Rival): the subject is this very shape.
#defined same/2.
% member(Shape, Address, Class): the shape has this address, of this class.
#defined member/3.
% copies(Shape, Address, Count): with multiset signatures, the positions that share this address.
#defined copies/3.
% multiset: classes count once for each position.
#defined multiset/0.
% min_support(Count): the occurrences that a signature needs.
#defined min_support/1.

% trait(Shape, Class, Copy): the shape's signature has the class at least this many times.
trait(Shape, Class, 1)        :- member(Shape, Address, Class).
trait(Shape, Class, 2..Count) :- counted(Shape, Class),
    Count = #sum { 1, Address                : member(Shape, Address, Class);
                   Times - 1, Address, again : member(Shape, Address, Class),
                                               copies(Shape, Address, Times) }.

% counted(Shape, Class): it matters how often the shape has this class.
counted(Shape, Class) :- multiset, member(Shape, Address, Class).

% contender(Shape, Rival, Count): a rival in the subject's group.
contender(Shape, Rival, Count) :- subject(Shape, Group), rival(Rival, Group, Count).

% distance(Shape, Rival, Distance): the number of traits that only one of the two has.
distance(Shape, Rival, Distance) :- contender(Shape, Rival, Count),
    Distance = #count { Class, Copy : trait(Shape, Class, Copy), not trait(Rival, Class, Copy);
                        Class, Copy : trait(Rival, Class, Copy), not trait(Shape, Class, Copy) }.

% least(Shape, Least): the distance of the closest contenders.
least(Shape, Least) :- subject(Shape, Group),
                       Least = #min { Distance : distance(Shape, Rival, Distance) }.

% close(Shape, Rival, Count): one of these.
close(Shape, Rival, Count) :- least(Shape, Least), distance(Shape, Rival, Least),
                              contender(Shape, Rival, Count).

% rank(Shape, Rank): the subject itself comes first, then those with fewer other addresses, then the
%   more frequent.
rank(Shape, (-1, -Count, Rival))    :- close(Shape, Rival, Count), same(Shape, Rival).
rank(Shape, (Apart, -Count, Rival)) :- close(Shape, Rival, Count),
    Apart = #count { Address : member(Shape, Address, Class), not member(Rival, Address, Class);
                     Address : member(Rival, Address, Class), not member(Shape, Address, Class) }.

% best(Shape, Rank): the first rank.
best(Shape, Best) :- subject(Shape, Group), Best = #min { Rank : rank(Shape, Rank) }.

% nearest(Shape, Rival): the nearest shape of the training set.
nearest(Shape, Rival) :- best(Shape, (Apart, Count, Rival)).

% class_difference(Shape, Side, Class, Copy): a trait that is extra in the subject, or missing.
class_difference(Shape, extra, Class, Copy)   :- nearest(Shape, Rival), trait(Shape, Class, Copy),
                                                 not trait(Rival, Class, Copy).
class_difference(Shape, missing, Class, Copy) :- nearest(Shape, Rival), trait(Rival, Class, Copy),
                                                 not trait(Shape, Class, Copy).

% address_difference(Shape, Side, Address): likewise for addresses.
address_difference(Shape, extra, Address)   :- nearest(Shape, Rival), member(Shape, Address, Class),
                                               not member(Rival, Address, Class).
address_difference(Shape, missing, Address) :- nearest(Shape, Rival), member(Rival, Address, Class),
                                               not member(Shape, Address, Class).

% subject_trait(Shape, Class, Copy): a trait of a subject.
subject_trait(Shape, Class, Copy) :- subject(Shape, Group), trait(Shape, Class, Copy).

% twins(Shape, Sum): the occurrences in training of shapes with just the subject's traits.
twins(Shape, Sum) :- least(Shape, 0), Sum = #sum { Count, Rival : close(Shape, Rival, Count) }.
twins(Shape, 0)   :- least(Shape, Least), Least != 0.

% scarce(Shape): they are too few to support it.
scarce(Shape) :- twins(Shape, Sum), min_support(Least), Sum < Least.
