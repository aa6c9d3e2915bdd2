% The paper's extension: one occurrence in the same class is enough.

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
