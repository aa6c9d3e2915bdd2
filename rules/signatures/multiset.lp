% The signature of a template is its classes, counted once for each position.
% Each template is one piece.

% needs(Template, Piece): a test template is supported only if this piece's signature is.
needs(Template, Template) :- test_template(Template).

% supplies(Piece, Count): the training set has the piece this many times.
supplies(Template, Count) :- observed(Template, Count).

% slot(Template, Code, Address): the template has this address, of this class.
slot(Template, Code, Address) :- train_member(Template, Address), code(Address, Code).
slot(Template, Code, Address) :- test_member(Template, Address), code(Address, Code).

% holds(Template, Code): the template has some address of this class.
holds(Template, Code) :- slot(Template, Code, Address).

% copies(Template, Code, Count): this many of its positions are of this class.
copies(Template, Code, Count) :- holds(Template, Code),
    Count = #sum { 1, Address                : slot(Template, Code, Address);
                   Times - 1, Address, again : slot(Template, Code, Address),
                                               repeats(Template, Address, Times) }.

% feature(Piece, Feature): one of the piece's classes and its count, with their weight.
feature(Template, (Weight / 16 * (Count \ 128), (Class, Count))) :-
    copies(Template, (Weight, Class), Count).
