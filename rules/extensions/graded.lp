% How much support is enough under --min-support: training must have each part several times.
%
% A test example is judged by its parts. A pair is a kind of word in a class of addresses, such as a
% noun as an argument. A signature is the shape of a tree, or of one node with its children; what
% has that shape is called a piece. A compound is a combination of words at some site of an example.
% gates.lp reads offers/2, supported/1 and attested/1 for these three.
%
% A pair's backing/3 is the number of occurrences that count for it. It comes from own_class.lp or
% from ordered.lp.

% offers(Class, Kind): allows/2, at least for the pairs that the test set asks for.
offers(Class, Kind) :- backing(Class, Kind, Count), min_support(Least), Count >= Least.

%! supported(Signature): a piece with this signature is admitted.
supported(Signature) :- trained_signature_count(Signature, Count), min_support(Least), Count >= Least.

% attested(Compound): a site with this compound is admitted.
attested(Compound) :- trained_compound_count(Compound, Count), min_support(Least), Count >= Least.
