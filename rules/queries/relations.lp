% The Kan extensions of kan.lp, pulled back to relations between addresses and words.
%
% Training has seen(Address, Word), where an address is a path of labels in a tree. A collapse has
% two axes: sigma merges addresses into classes, and tau merges words into kinds. The members of a
% class or a kind are its fibre. lan(Class, Kind) holds if some pair of their members was seen, and
% ran(Class, Kind) if every pair was. lexical_lan(Kind, Address) is lan for a single address.
%
% The relations here range over the training addresses and words, and lower <= seen <= upper.

%%% Fibres

% fibre(Class, Address): a training address that sigma sends to this class.
fibre(Class, Address) :- train_sigma(Address, Class).

% word_fibre(Kind, Word): a training word that tau sends to this kind.
word_fibre(Kind, Word) :- train_tau(Word, Kind).

%%% One axis at a time

% seen_in(Class, Word): the word was seen at some address of this class.
seen_in(Class, Word) :- seen(Address, Word), sigma(Address, Class).

% structural(Address, Word): along sigma alone. The word was seen somewhere in the address's fibre.
structural(Address, Word) :- fibre(Class, Address), seen_in(Class, Word).

% lexical(Address, Word): along tau alone. Some word of the word's fibre was seen at the address.
lexical(Address, Word) :- lexical_lan(Kind, Address), word_fibre(Kind, Word).

%%% Both axes

% joint(Class, Word): a word of this word's fibre was seen at an address of this class.
joint(Class, Word) :- lan(Class, Kind), word_fibre(Kind, Word).

%! upper(Address, Word): the joint extension. It is the least relation that holds seen/2 and is
%   constant on the fibres of both axes.
upper(Address, Word) :- fibre(Class, Address), joint(Class, Word).

% kept(Class, Word): every word of this word's fibre was seen at every address of this class.
kept(Class, Word) :- ran(Class, Kind), word_fibre(Kind, Word).

%! lower(Address, Word): the greatest relation within seen/2 that is constant on the fibres.
lower(Address, Word) :- fibre(Class, Address), kept(Class, Word).

%! newly_admitted(Address, Word): the collapse lets in this pair, which training does not have.
newly_admitted(Address, Word) :- upper(Address, Word), not seen(Address, Word).
