% How much support is enough, as the paper has it: one occurrence in training.
%
% A test example is judged by its parts. A pair is a kind of word in a class of addresses, such as a
% noun as an argument. A signature is the shape of a tree, or of one node with its children; what
% has that shape is called a piece. A compound is a combination of words at some site of an example.
% gates.lp reads offers/2, supported/1 and attested/1 for these three. lan/2 holds of the pairs that
% training has.

% offers(Class, Kind): allows/2, at least for the pairs that the test set asks for.
offers(Class, Kind) :- lan(Class, Kind).

%! allows(Class, Kind): a word of this kind is admitted at an address of this class.
allows(Class, Kind) :- offers(Class, Kind).

%! supported(Signature): a piece with this signature is admitted.
supported(Signature) :- trained_signature(Signature).

% attested(Compound): a site with this compound is admitted.
attested(Compound) :- seen_compound(Compound).

% backing(Class, Kind, Count): the occurrences that speak for a word of this kind in this class.
backing(Class, Kind, Count) :- pair_support(Class, Kind, Count).
