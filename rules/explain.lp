% What speaks for a position. It needs order.lp and support.lp.

% occurrence(Class, Kind, Address, Word, Count): a training pair under the collapse, and its count.
occurrence(Class, Kind, Address, Word, Count) :- witness(Class, Word, Address, Count),
                                                 tau(Word, Kind).

% strictly_precedes(Lower, Class): under --ordered, the first's occurrences count for the second too.
strictly_precedes(Lower, Class) :- precedes(Lower, Class), Lower != Class.
