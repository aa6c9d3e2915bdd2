% The gates: four tests of whether training has what a test example needs.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. An
% example then consists of parts of four sorts, and each gate judges one sort:
%
%   class       where a word stands, such as "an argument"
%   signature   the classes of the whole tree, or of one node with its children
%   pair        a kind of word in a class, such as "a noun as an argument"
%   compound    a combination of words, if the collapse names any
%
% The asked parts are those of the test set (quotient.lp), and a known class is one of training. A
% file in extensions/ derives supported/1, offers/2 and attested/1, which say that training has
% enough of a part. verdicts.lp passes each failure on to the examples.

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
