% Two children of one node must have been seen together, in either order.

% A compound is a term that a test example may have only if some training example has it too. A site
% is two children of one node, each a word at an address. The collapse's sigma gives an address (a
% path of labels) its class, and tau gives a word its kind. beside/6 holds in both orders, and the
% comparison keeps one.

compound(Site, (Class, Kind, OtherClass, OtherKind)) :-
    beside(Site, _, Address, Word, OtherAddress, OtherWord),
    sigma(Address, Class), sigma(OtherAddress, OtherClass), tau(Word, Kind), tau(OtherWord, OtherKind),
    (Class, Kind) <= (OtherClass, OtherKind).
