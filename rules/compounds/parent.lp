% A word must have been seen with the word that it depends on.

% A compound is a term that a test example may have only if some training example has it too. A site
% is one word at its address, under its parent's word. The collapse's sigma gives an address (a path
% of labels) its class, and tau gives a word its kind. So cat as the agent of eat may give
% ("verb", arg, "noun").

compound(Site, (Head, Class, Kind)) :- under(Site, Parent, Address, Word),
                                       tau(Parent, Head), sigma(Address, Class), tau(Word, Kind).
