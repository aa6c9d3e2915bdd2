% The signature of a template is the set of its classes. A test example needs one that training has.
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

% feature(Piece, Feature): one of the piece's classes, with its weight.
feature(Template, Code) :- train_member(Template, Address), code(Address, Code).
feature(Template, Code) :- test_member(Template, Address), code(Address, Code).
