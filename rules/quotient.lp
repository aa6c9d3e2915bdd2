% The quotient: both corpora as a collapse sees them. It is all that the gates read: the tests, in
% gates.lp, of whether training has each part of a test example.
%
% A collapse is two maps: sigma gives each address (a path of labels in a tree) a class, and tau
% gives each word a kind. An example's template is all its addresses, and a site is a place where
% its words combine. A piece is a template, or a family, which is one address with its children. Its
% signature is a number that pieces share if they have the same classes. The files in signatures/
% say which pieces are needed and which are supplied.
%
% Under sigma and tau, an example consists of parts of four sorts. "Emma ate a cake" has, under arg:
%
%   class(root), class(arg)                  the class of each address
%   signature(0)                             its signature, or one for each family
%   pair(arg, word("Emma")), ...             the class and the kind at each position
%   compound(("parent", ...)), ...           its compounds, if a compound file derives any
%
% For each sort, this file says which parts the test set asks for, and which training has.
% logic/theory/quotient.py computes the same atoms sooner, as long as no rule is edited. In the names
% of the facts (corpus.lp), "seen" means in training and "tested" in the test set, so seen/2 and
% tested/2 are each corpus's pairs of an address and a word. A test example is known by its line.
%
% Large joins are written two atoms at a time, because the grounder orders longer ones badly.

%%% The parts of a test example. Its template, its positions and its sites carry them.

% template_class(Template, Class): the class of one of the test template's addresses.
template_class(Template, Class) :- test_member(Template, Address), sigma(Address, Class).

% template_signature(Template, Signature): the signature of one of its pieces.
template_signature(Template, Signature) :- needs(Template, Piece), signature(Piece, Signature).

% tested_kind(Address, Word, Kind): a test pair, with the kind of its word.
tested_kind(Address, Word, Kind) :- tested(Address, Word), tau(Word, Kind).

% position_pair(Address, Word, Class, Kind): a test pair, with its class and its kind.
position_pair(Address, Word, Class, Kind) :- tested_kind(Address, Word, Kind), sigma(Address, Class).

%! compound(Site, Compound): a combination of words, as a compound file derives it, with that file's
%   name. Without such a file there is none.
#defined compound/2.
% involves(Site, Compound, Node): a node that explanations of the compound point at. No gate reads it.
#defined involves/3.

% has_part(Line, Sort, Part): the test example has this part, which is of this sort.
has_part(Line, class, class(Class))             :- template(Line, Template),
                                                   template_class(Template, Class).
has_part(Line, signature, signature(Signature)) :- template(Line, Template),
                                                   template_signature(Template, Signature).
has_part(Line, pair, pair(Class, Kind))         :- position(Line, Address, Word),
                                                   position_pair(Address, Word, Class, Kind).
has_part(Line, compound, compound(Compound))    :- site(Line, Site), compound(Site, Compound).

%%% What the test set asks for.

% asked_class(Class): the class of some test address.
asked_class(Class) :- template_class(Template, Class).

% asked_signature(Signature): some piece of the test set has it.
asked_signature(Signature) :- template_signature(Template, Signature).

% asked_pair(Class, Kind): some test example has a word of this kind in this class.
asked_pair(Class, Kind) :- position_pair(Address, Word, Class, Kind).

% asked_compound(Compound): some test example has it.
asked_compound(Compound) :- compound(Site, Compound), tested_site(Site).

%%% What training has.

% train_sigma(Address, Class): sigma on the training addresses.
train_sigma(Address, Class) :- train_address(Address), sigma(Address, Class).

% trained_class(Class): the class of some training address.
trained_class(Class) :- train_sigma(Address, Class).

% trained_step(Lower, Class): a training address of the second class has its parent in the first.
%   These steps order the classes, for --ordered, in which the root's is the lowest.
trained_step(Lower, Class) :- train_sigma(Address, Class), child(Parent, Label, Address),
                              sigma(Parent, Lower).

% trained_signature(Signature): some piece of the training set has it.
trained_signature(Signature) :- supplies(Piece, Count), signature(Piece, Signature).

% lexical_lan(Kind, Address): some word of this kind was seen at this address.
lexical_lan(Kind, Address) :- seen(Address, Word), tau(Word, Kind).

% trained_pair(Class, Kind): some training example has a word of this kind in this class.
trained_pair(Class, Kind) :- lexical_lan(Kind, Address), sigma(Address, Class).

% trained_compound(Compound): some training example has it.
trained_compound(Compound) :- compound(Site, Compound), seen_site(Site).

%%% How often training has it.

% trained_signature_count(Signature, Count): the occurrences of pieces with this signature.
trained_signature_count(Signature, Count) :- trained_signature(Signature),
    Count = #sum { Times, Piece : signature(Piece, Signature), supplies(Piece, Times) }.

% kind_count(Kind, Address, Word, Count): the occurrences at the address of one word of this kind.
kind_count(Kind, Address, Word, Count) :- seen_count(Address, Word, Count), tau(Word, Kind).

% witness(Class, Kind, Address, Word, Count): the same, with the address's class.
witness(Class, Kind, Address, Word, Count) :- kind_count(Kind, Address, Word, Count),
                                              sigma(Address, Class).

% trained_pair_count(Class, Kind, Count): the occurrences of words of this kind in this class.
trained_pair_count(Class, Kind, Count) :- trained_pair(Class, Kind),
    Count = #sum { Times, Address, Word : witness(Class, Kind, Address, Word, Times) }.

% trained_compound_count(Compound, Count): the occurrences of sites with this compound.
trained_compound_count(Compound, Count) :- trained_compound(Compound),
    Count = #sum { Times, Site : compound(Site, Compound), seen_site_count(Site, Times) }.
