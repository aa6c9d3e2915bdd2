% The paper's extension: one occurrence in the same class is enough.

% offers(Class, Kind): a word of this kind is admitted at an address of this class.
offers(Class, Kind) :- lan(Class, Kind).

% supported(Signature): a piece with this signature is admitted.
supported(Signature) :- observed_signature(Signature).
