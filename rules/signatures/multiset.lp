% The signature of a template is its classes, counted once for each word. So {root, arg, arg} and
% {root, arg} differ. A test example needs a signature that training has.
%
% An address is a path of labels in a tree, and a class is some addresses that count as one. A
% template is all the addresses of a tree. A piece is what has a signature, and here each template
% is one piece. fast/equal_signatures.lp gives two pieces one signature if they have the same
% features. It sorts them first by the sum of their features' weights, so a feature is (Weight,
% Name), and code/2 gives an address's class in that form.

% needs(Template, Piece): a test template is supported only if this piece's signature is.
needs(Template, Template) :- test_template(Template).

% supplies(Piece, Count): the training set has the piece this many times.
supplies(Template, Count) :- observed(Template, Count).

% slot(Template, Code, Address): the template has this address, of this class.
slot(Template, Code, Address) :- train_member(Template, Address), code(Address, Code).
slot(Template, Code, Address) :- test_member(Template, Address), code(Address, Code).

% holds(Template, Code): the template has some address of this class.
holds(Template, Code) :- slot(Template, Code, Address).

% copies(Template, Code, Count): this many of its words are in this class. Each address counts
%   once, and one that siblings share, as repeats/3 says, counts again for each further sibling.
copies(Template, Code, Count) :- holds(Template, Code),
    Count = #sum { 1, Address                : slot(Template, Code, Address);
                   Times - 1, Address, again : slot(Template, Code, Address),
                                               repeats(Template, Address, Times) }.

% feature(Piece, Feature): one of the piece's classes and its count, with their weight. The weight
%   need only vary with the count, and stay within 32 bits. A class's own is below 2^24.
feature(Template, (Weight / 16 * (Count \ 128), (Class, Count))) :-
    copies(Template, (Weight, Class), Count).
