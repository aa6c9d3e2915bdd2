% What fails at each gate, in terms of the corpora's own addresses and words.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. The
% gates judge those, as parts such as pair(Class, Kind), and part_fails/2 is their answer
% (gates.lp). Here it is carried back to whatever has the part. A template is all the addresses of a
% tree, and its pieces are what has a signature: the whole tree, or each node with its children. A
% site is a place where words combine into a compound.

%! unknown(Address): gate G1. Its class is the class of no training address.
unknown(Address) :- sigma(Address, Class), part_fails(class(Class), g1).

%! unsupported_template(Template): gate G2. Training does not support one of its pieces.
unsupported_template(Template) :- template_signature(Template, Signature),
                                  part_fails(signature(Signature), g2).

%! unlicensed(Address, Word): gate G3. The address's class is known, but not with this kind of word.
unlicensed(Address, Word) :- position_pair(Address, Word, Class, Kind),
                             part_fails(pair(Class, Kind), g3).

%! novel(Site, Compound): gate G4. Training does not support this compound of a test site.
novel(Site, Compound) :- compound(Site, Compound), tested_site(Site),
                         part_fails(compound(Compound), g4).
