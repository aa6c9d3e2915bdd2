% The right Kan extension: the kinds of word that were seen everywhere in a class.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds.
% seen(Address, Word) is what training has, and train_sigma/2 gives the class of a training address,
% which is then known. An address is a term addr(Number). lan(Class, Kind) says that some word of the
% kind was seen at some address of the class. This file computes
%
%   ran(Class, Kind) :- lan(Class, Kind),
%                       seen(Address, Word) : train_sigma(Address, Class), train_tau(Word, Kind).
%
% That rule walks through each block of addresses times words, which takes minutes on a treebank.
% Here only the words of one address of each class are tried at its others. Most kinds are a single
% word, and only the others are counted.

% delegate(Class, Address): one training address of the class, which stands for it.
delegate(Class, addr(Greatest)) :- known(Class),
                                   Greatest = #max { Number : train_sigma(addr(Number), Class) }.

% gap(Class, Word): the word was seen at the class's delegate, but not at all its other addresses.
gap(Class, Word) :- other_address(Delegate, Class, Address), seen(Delegate, Word),
                    not seen(Address, Word).

% other_address(Delegate, Class, Address): a training address of the class other than its delegate.
other_address(Delegate, Class, Address) :- delegate(Class, Delegate), train_sigma(Address, Class),
                                           Address != Delegate.

% seen_throughout(Class, Word): the word was seen at every training address of this class.
seen_throughout(Class, Word) :- delegate(Class, Address), seen(Address, Word), not gap(Class, Word).

% train_tau(Word, Kind): tau on the training words.
train_tau(Word, Kind) :- train_word(Word), tau(Word, Kind).

% train_kind(Kind): the kind of some training word.
train_kind(Kind) :- train_tau(Word, Kind).

% kind_size(Kind, Size): the training words of this kind.
kind_size(Kind, Size) :- train_kind(Kind), Size = #count { Word : train_tau(Word, Kind) }.

% one_of_many(Word, Kind): a training word that shares its kind with another.
one_of_many(Word, Kind) :- kind_size(Kind, Size), Size > 1, train_tau(Word, Kind).

% touches(Class, Kind, Word): such a word was seen throughout this class.
touches(Class, Kind, Word) :- one_of_many(Word, Kind), seen_throughout(Class, Word).

% touched(Class, Kind, Size): some of the kind's words were, and it has this many in all.
touched(Class, Kind, Size) :- touches(Class, Kind, Word), kind_size(Kind, Size).

%! ran(Class, Kind): every training word of this kind was seen at every training address of the class.
ran(Class, Kind) :- seen_throughout(Class, Word), tau(Word, Kind), not one_of_many(Word, Kind).
ran(Class, Kind) :- touched(Class, Kind, Size), #count { Word : touches(Class, Kind, Word) } >= Size.
