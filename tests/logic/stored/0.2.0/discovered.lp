% Found by kanlog discover, from id+tau, with set signatures. It was fitted to one test set, so its
% coverage there is no independent result.

% merge(Class, Group): the classes of one group are merged.
merge(Address, "agent+agent.nmod_in+agent.nmod_near") :- path(Address, "agent").
merge(Address, "agent+agent.nmod_in+agent.nmod_near") :- path(Address, "agent.nmod_in").
merge(Address, "agent+agent.nmod_in+agent.nmod_near") :- path(Address, "agent.nmod_near").

sigma(Address, Group) :- start(Address, Class), merge(Class, Group).
sigma(Address, Class) :- start(Address, Class), not merge(Class, _).
sigma(Address, Group) :- merge(Address, Group), address(Address), not start(Address, _).

% start(Address, Class): the starting collapse, id+tau.
start(Address, Address) :- address(Address).
tau(Word, Category) :- attr(Word, "category", Category).
