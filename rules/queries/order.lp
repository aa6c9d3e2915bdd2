% The preorder that the prefix order induces on the classes of training addresses.
%
% An address is a path of labels in a tree, and a class is some addresses that count as one. A known
% class has a training address. trained_step(Lower, Class) says that such an address of Class has
% its parent in Lower. So if training has agent.nmod_in, the root precedes agent, and both precede
% nmod_in. lan(Class, Kind) says that training has a word of this kind in this class.

% precedes(Lower, Class): some steps, or none, lead from the first class to the second.
precedes(Class, Class) :- known(Class).
precedes(Lower, Class) :- trained_step(Middle, Class), precedes(Lower, Middle).

% ordered_lan(Class, Kind): the kind was seen in this class or in one that precedes it.
ordered_lan(Class, Kind) :- lan(Class, Kind).
ordered_lan(Class, Kind) :- trained_step(Lower, Class), ordered_lan(Lower, Kind).
