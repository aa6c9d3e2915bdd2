% Found by kanlog discover, from rec, with set signatures. It was fitted to one test set, so its
% coverage there is no independent result.

% merge(Class, Group): the classes of one group are merged.
merge((root,"agent"), "agent+theme").
merge((root,"theme"), "agent+theme").
merge(((root,"agent"),"nmod_near"), "agent.nmod_near+theme.nmod_in").
merge(((root,"theme"),"nmod_in"), "agent.nmod_near+theme.nmod_in").

sigma(Address, Group) :- start(Address, Class), merge(Class, Group).
sigma(Address, Class) :- start(Address, Class), not merge(Class, _).

% start(Address, Class): the starting collapse, rec.
start(Address, root) :- root(Address).
start(Address, Class) :- child(Parent, Label, Address); start(Parent, Class); last(Parent, Label).
start(Address, (Class, Label)) :- child(Parent, Label, Address); start(Parent, Class); not last(Parent, Label).
