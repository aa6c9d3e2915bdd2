% The preorder that the prefix order induces on the classes of training addresses.

% precedes(Lower, Class): some steps, or none, lead from the first class to the second.
precedes(Class, Class) :- known(Class).
precedes(Lower, Class) :- trained_step(Middle, Class), precedes(Lower, Middle).

% ordered_lan(Class, Kind): the kind was seen in this class or in one that precedes it.
ordered_lan(Class, Kind) :- lan(Class, Kind).
ordered_lan(Class, Kind) :- trained_step(Lower, Class), ordered_lan(Lower, Kind).
