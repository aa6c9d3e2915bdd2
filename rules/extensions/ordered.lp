% --ordered: words also flow from a class to those that it precedes.

% offers(Class, Kind): a word of this kind is admitted at an address of this class.
offers(Class, Kind) :- ordered_lan(Class, Kind).

% supported(Signature): a piece with this signature is admitted.
supported(Signature) :- observed_signature(Signature).
