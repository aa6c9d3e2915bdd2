% Which merges of classes admit the most test examples?
%
% A place in a tree is an address, and a collapse sorts addresses into classes that count as the same.
% The search starts from one collapse, and merges its classes. The gate rules judge, over a small
% corpus in which each of those classes stands as one address, and words that training has in the
% same classes are one word. "Address" below always means such a stand-in. Here sigma, which gives an
% address its class, is chosen and not given: joins(3, 1) and joins(5, 1) merge addresses 3 and 5.
%
% The gates give verdict/2 for each example, which is known by its line, and offers(Class, Word) for
% what training licenses. They also compare pieces: the shapes of whole trees or, with local
% signatures, single nodes with their children. A piece's features are its classes. A test example
% needs/2 its pieces, and passes if training supplies/2 pieces with the same features. The facts give
% an example only the pieces and the words that training lacks before any merge.
%
% The corpus has the facts of corpus.lp. seen/2 and tested/2 pair an address with a word of training
% and of the test set, and position/3 does so for one example. A template is a tree's shape, and a
% family is a node with its children: the _member and family predicates give their addresses.

% merges(Count): at most this many merges may be made. A group of N classes takes N - 1.
#defined merges/1.
% address(Address): a class of the starting collapse.
#defined address/1.
% next(Address, Other): the second follows the first, in one fixed order of all addresses.
#defined next/2.
% worth(Line, Count): the example stands for this many test examples.
#defined worth/2.
% rejected(Line): the example must stay inadmissible.
#defined rejected/1.
% apart(Address, Other): these two must not share a class.
#defined apart/2.
% rival(Piece, Other): a test piece, and a training piece that so few merges might make its equal.
#defined rival/2.
% address_size(Address, Count): how many of the real training addresses it stands for.
#defined address_size/2.
% word_size(Word, Count): the training words that it stands for.
#defined word_size/2.

% An example that lacks a word at some address is admitted only if that address joins a group. So if
% each example is shared out among such addresses, no merges admit more than the shares of the
% addresses that they group. At best those are the addresses with the greatest shares.

% shortfall(Address, Amount): by how much its share is below the least of those greatest shares.
#defined shortfall/2.
% leeway(Amount): by how much the greatest shares together exceed the examples that known merges
%   admit. Merges whose shortfalls add up to more cannot equal those.
#defined leeway/1.

%%% Generate

% joins(Address, Group): the address is merged with the others of this group.
{ joins(Address, 1..Count) } 1 :- address(Address), merges(Count).

%%% Define

% in_piece(Address): some piece has it.
in_piece(Address) :- test_member(Template, Address).
in_piece(Address) :- train_member(Template, Address).
in_piece(Address) :- family(Family, Address).
in_piece(Address) :- family_child(Family, Address).

% involved(Address): some example or piece has it. Any other matters only in a group.
involved(Address) :- tested(Address, Word).
involved(Address) :- in_piece(Address).

% sigma(Address, Class): its group, or else itself.
sigma(Address, group(Group)) :- joins(Address, Group).
sigma(Address, Address)      :- involved(Address), not joins(Address, _).

% tau(Word, Kind): the words are already kinds.
tau(Word, Word) :- seen(Address, Word).

% begun(Group, Address): the group holds an earlier address.
begun(Group, Address) :- joins(Earlier, Group), next(Earlier, Address).
begun(Group, Address) :- begun(Group, Earlier), next(Earlier, Address).

% merged(Address): it has joined an earlier address, which takes one merge.
merged(Address) :- joins(Address, Group), begun(Group, Address).

% code(Address, Code): its class in the form (Weight, Class), from which the gates make features.
%   Elsewhere the weights sort pieces, to find equal ones quickly. That needs a fixed sigma, so here
%   every weight is 0, and each piece is compared with its rivals instead.
code(Address, (0, Class)) :- sigma(Address, Class).

% differs(Piece, Other): one of two rivals has a feature that the other lacks.
differs(Piece, Other) :- rival(Piece, Other), feature(Piece, Feature), not feature(Other, Feature).
differs(Piece, Other) :- rival(Piece, Other), feature(Other, Feature), not feature(Piece, Feature).

% equals(Piece, Other): two rivals have the same features.
equals(Piece, Other) :- rival(Piece, Other), not differs(Piece, Other).

% signature(Piece, Signature): named by any training piece with the same features, or else by itself.
signature(Piece, Piece) :- supplies(Piece, Count).
signature(Piece, Other) :- equals(Piece, Other).
signature(Piece, Piece) :- needs(Template, Piece), not equals(Piece, _).

% lets_in(Address, Word): the merges admit the word here, and the starting collapse did not.
lets_in(Address, Word) :- joins(Address, Group), offers(group(Group), Word),
                          not seen(Address, Word).

% piece_gained: an example is admitted that has a piece, which is one that it lacked.
piece_gained :- verdict(Line, admissible), template(Line, Template), needs(Template, Piece).

% serves(Group): some admitted example may owe that to the group.
serves(Group) :- joins(Address, Group), position(Line, Address, Word), verdict(Line, admissible).
serves(Group) :- joins(Address, Group), in_piece(Address), piece_gained.

%%% Test

:- merges(Count), #count { Address : merged(Address) } > Count.
:- apart(Address, Other), joins(Address, Group), joins(Other, Group).
:- rejected(Line), verdict(Line, admissible).

% What cannot be the best need not be tried.
:- joins(Address, Group), not serves(Group).
:- leeway(Most), #sum { Amount, Address : joins(Address, _), shortfall(Address, Amount) } > Most.

% Each partition is written in one way only: groups have two members, and begin in order.
:- joins(Address, Group), not joins(Other, Group) : address(Other), Other != Address.
:- joins(Address, Group), Group > 1, not begun(Group - 1, Address).

%%% Optimise: admit the most, then let in the least, then merge the least.

#maximize { Count@3, Line : verdict(Line, admissible), worth(Line, Count) }.
#minimize { Addresses * Words@2, Address, Word : lets_in(Address, Word),
            address_size(Address, Addresses), word_size(Word, Words) }.
#minimize { 1@1, Address : merged(Address) }.

#show joins/2.
