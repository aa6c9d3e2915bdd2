% The signature of a template is the set of its classes. Each template is one piece.

% needs(Template, Piece): a test template is supported only if this piece's signature is.
needs(Template, Template) :- test_template(Template).

% supplies(Piece, Count): the training set has the piece this many times.
supplies(Template, Count) :- observed(Template, Count).

% feature(Piece, Feature): one of the piece's classes, with its weight.
feature(Template, Code) :- train_member(Template, Address), code(Address, Code).
feature(Template, Code) :- test_member(Template, Address), code(Address, Code).
