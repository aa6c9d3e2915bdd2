% --min-support: pairs, signatures and compounds must have been seen several times.
% Read with own_class.lp or with ordered.lp, which say whose occurrences count for a pair.

% offers(Class, Kind): allows/2, at least for the pairs that the test set asks for.
offers(Class, Kind) :- backing(Class, Kind, Count), min_support(Least), Count >= Least.

%! supported(Signature): a piece with this signature is admitted.
supported(Signature) :- trained_signature_count(Signature, Count), min_support(Least), Count >= Least.

% attested(Compound): a site with this compound is admitted.
attested(Compound) :- trained_compound_count(Compound, Count), min_support(Least), Count >= Least.
