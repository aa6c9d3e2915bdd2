% The gates. Each judges the parts of one sort, as quotient.lp describes them, and verdicts.lp
% passes the result on to the examples. A file in extensions/ says how much support is enough.

% gate(Gate, Sort): the gate judges parts of this sort. Gates apply in the order of their names.
gate(g1, class).
gate(g2, signature).
gate(g3, pair).
gate(g4, compound).

%! part_fails(Part, Gate): training does not support this part of some test example. A part is a
%   class(Class), a signature(Signature), a pair(Class, Kind) or a compound(Compound).
part_fails(class(Class), g1)         :- asked_class(Class), not known(Class).
part_fails(signature(Signature), g2) :- asked_signature(Signature), not supported(Signature).
part_fails(pair(Class, Kind), g3)    :- asked_pair(Class, Kind), known(Class),
                                        not offers(Class, Kind).
part_fails(compound(Compound), g4)   :- asked_compound(Compound), not attested(Compound).
