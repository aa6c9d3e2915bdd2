% --ordered with --min-support: occurrences in the preceding classes count too.

% offers(Class, Kind): a word of this kind is admitted at an address of this class.
offers(Class, Kind) :- ordered_support(Class, Kind, Count), min_support(Least), Count >= Least.

% supported(Signature): a piece with this signature is admitted.
supported(Signature) :- signature_support(Signature, Count), min_support(Least), Count >= Least.
