% Closures of sets of examples: all the ways to recombine their words, each in its own place.
%
% An address is a path of labels in a tree, and a template is all the addresses of one. An
% assignment, or section, gives each address of a template a word, as an example does. Let X be a
% set of these:
%
%   X             nap(agent: cat), run(agent: dog)
%   up from X     the root has {nap, run}, and agent has {cat, dog}
%   down again    nap(agent: cat), nap(agent: dog), run(agent: cat), run(agent: dog)
%
% Going up gives the least constraint at each address: its projection, or factor. Going down from
% constraints gives the product of their word sets. This is a Galois connection, and such a
% rectangle, with its factors, is a formal concept. No rule enumerates a product.
%
% Adm is the rectangle that a collapse admits. sigma gives each address a class, each word has a
% kind, and allows/2 says which kinds are admitted in which classes. The rules also read:
%
%   template(Line, Template)            the template of the test example that starts on this line
%   position(Line, Address, Word)       one of its words; these two have train_ forms too
%   train_member(Template, Address)     an address of a training template; likewise test_member/2
%   repeats(Template, Address, Count)   so many positions share this address, as two adjectives do
%   train_tau(Word, Kind)               the kind of a training word

%%% What to close

% select(Line): put this test example into X. Each template's examples are closed apart.
#defined select/1.
% select_train(Line): put this training example into X.
#defined select_train/1.
% select_template(Template): ask for adm(Template), the assignments that the collapse admits on it.
#defined select_template/1.
% constrain(Template, Address, Word): the constraint at this address allows this word. It asks for
%   down(Template), in which an address without a constraint takes any word.
#defined constrain/3.

%%% Assignments. A test example is known by its Line, and a training example as train(Line).

% sibling(Section, Address, Copy, Word): where positions share an address, the word of each,
%   numbered from 1 as they are written. position/3 keeps neither their order nor their repeats.
#defined sibling/4.

% selected(Section, Template): an assignment in X.
selected(Line, Template)        :- select(Line), template(Line, Template).
selected(train(Line), Template) :- select_train(Line), train_template(Line, Template).

% section(Section, Template): an assignment on the template of some concept.
section(Line, Template)        :- in_question(Template), template(Line, Template).
section(train(Line), Template) :- in_question(Template), train_template(Line, Template).

% assigns(Section, Address, Word): the assignment has this word at this address.
assigns(Line, Address, Word)        :- section(Line, Template), position(Line, Address, Word).
assigns(train(Line), Address, Word) :- section(train(Line), Template),
                                       train_position(Line, Address, Word).

% in_question(Template): the template of some concept.
in_question(Template) :- concept(Concept, Template).

% spans(Template, Address): it has this address.
spans(Template, Address) :- in_question(Template), train_member(Template, Address).
spans(Template, Address) :- in_question(Template), test_member(Template, Address).

%%% Up

% intent(Template, Address, Word): the projection of X, which is its least constraint at the address.
%   Siblings that share an address share their projection.
intent(Template, Address, Word) :- selected(Section, Template), assigns(Section, Address, Word).

%%% Adm

% adm_address(Address): an address of a selected template.
adm_address(Address) :- select_template(Template), train_member(Template, Address).
adm_address(Address) :- select_template(Template), test_member(Template, Address).

% adm_kind(Address, Kind): a kind of word that the collapse admits there.
adm_kind(Address, Kind) :- adm_address(Address), sigma(Address, Class), allows(Class, Kind).

% adm_word(Address, Word): a training word that the collapse admits there.
adm_word(Address, Word) :- adm_kind(Address, Kind), train_tau(Word, Kind).

%%% Down

% concept(Concept, Template): a rectangle on the template: closure(Template), which is X taken up
%   and down, adm(Template) or down(Template).
concept(closure(Template), Template) :- selected(Section, Template).
concept(adm(Template), Template)     :- select_template(Template).
concept(down(Template), Template)    :- constrain(Template, Address, Word).

% factor(Concept, Address, Word): the concept's intent. Its extent is the product of these word sets.
factor(closure(Template), Address, Word) :- intent(Template, Address, Word).
factor(adm(Template), Address, Word)     :- select_template(Template), spans(Template, Address),
                                            adm_word(Address, Word).
factor(down(Template), Address, Word)    :- constrain(Template, Address, Word),
                                            spans(Template, Address).
factor(down(Template), Address, Word)    :- unconstrained(Template, Address), word(Word).

% unconstrained(Template, Address): down(Template) takes any word here.
unconstrained(Template, Address) :- concept(down(Template), Template), spans(Template, Address),
                                    not constrain(Template, Address, _).

% factor_size(Concept, Address, Size): the extent's size is the product of these, one for each
%   position. It would overflow clingo's integers.
factor_size(Concept, Address, Size) :- concept(Concept, Template), spans(Template, Address),
                                       Size = #count { Word : factor(Concept, Address, Word) }.

% violates(Section, Concept, Address, Word): the assignment breaks the concept's constraint here.
violates(Section, Concept, Address, Word) :- concept(Concept, Template), section(Section, Template),
                                             assigns(Section, Address, Word),
                                             not factor(Concept, Address, Word).

% extent(Concept, Section): an example of either corpus that lies in the concept's extent.
extent(Concept, Section) :- concept(Concept, Template), section(Section, Template),
                            not violates(Section, Concept, _, _).

% exceeds_concept(Concept, Other): the first has a word that the second lacks at the same address.
exceeds_concept(Concept, Other) :- concept(Concept, Template), concept(Other, Template),
                                   factor(Concept, Address, Word), not factor(Other, Address, Word).

% subconcept(Concept, Other): the order of the concept lattice. The first extent lies in the second.
subconcept(Concept, Other) :- concept(Concept, Template), concept(Other, Template),
                              not exceeds_concept(Concept, Other).
subconcept(Concept, Other) :- concept(Concept, Template), concept(Other, Template),
                              factor_size(Concept, Address, 0).

%%% Fixed points. X lies in its closure, so the two are equal just when they have the same size.
%%% The closure's size could overflow, so the size of X is divided by each factor's instead, and must
%%% end at 1. In the example at the top, 2 / 2 / 2 ends at 0, so X is no fixed point.

% varies(Template, Address, Size): the closure has several words at this address.
varies(Template, Address, Size) :- factor_size(closure(Template), Address, Size), Size > 1.

% coordinate(Template, Address, Copy): a position at such an address. X agrees on all the others.
coordinate(Template, Address, 1)        :- varies(Template, Address, Size).
coordinate(Template, Address, 2..Count) :- varies(Template, Address, Size),
                                           repeats(Template, Address, Count).

% width(Template, Count): the number of coordinates, unless the closure is too large for any X.
%   Each coordinate has two words or more, so 31 of them give over two billion assignments.
width(Template, Count) :- concept(closure(Template), Template), Count < 31,
                          Count = #count { Address, Copy : coordinate(Template, Address, Copy) }.

% axis(Template, Index, Address, Copy): the coordinates, numbered from 1.
axis(Template, Index, Address, Copy) :- width(Template, Count), coordinate(Template, Address, Copy),
    Index = #count { OtherAddress, Other : coordinate(Template, OtherAddress, Other),
                                           (OtherAddress, Other) <= (Address, Copy) }.

% word_at(Section, Index, Word): the assignment's word at a coordinate.
word_at(Section, Index, Word) :- selected(Section, Template), axis(Template, Index, Address, 1),
                                 not repeats(Template, Address, _), assigns(Section, Address, Word).
word_at(Section, Index, Word) :- selected(Section, Template), axis(Template, Index, Address, Copy),
                                 sibling(Section, Address, Copy, Word).

% spelling(Section, Index, Words): the assignment's words up to this coordinate, as one term.
spelling(Section, 0, ())                    :- selected(Section, Template).
spelling(Section, Index + 1, (Words, Word)) :- spelling(Section, Index, Words),
                                               word_at(Section, Index + 1, Word).

% quotient(Template, Index, Rest): the number of different assignments in X, divided by the
%   factors up to this coordinate.
quotient(Template, 0, Count)               :- width(Template, Index),
    Count = #count { Words : selected(Section, Template), spelling(Section, Index, Words) }.
quotient(Template, Index + 1, Rest / Size) :- quotient(Template, Index, Rest),
                                              axis(Template, Index + 1, Address, Copy),
                                              varies(Template, Address, Size).

% fixed_point(Template): X, on this template, is its own closure.
fixed_point(Template) :- width(Template, Index), quotient(Template, Index, 1).
