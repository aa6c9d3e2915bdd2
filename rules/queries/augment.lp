% Which words a collapse lets into which places of the training rows, for `kanlog augment`.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. sigma
% and tau are these two maps, and allows(Class, Kind) says which kinds it admits where. A slot is
% the place of one word in some training rows, at all its positions. This file computes
%
%   wanted(Address, Word) :- train_sigma(Address, Class), tau(Word, Kind), allows(Class, Kind),
%                            not seen(Address, Word).
%   can_host(Slot, Word)  :- slot(Slot, Setting), spelled(Word, Setting), tau(Word, Kind),
%                            allows(Class, Kind) : slot_class(Slot, Class).
%
% A treebank has millions of these pairs, so they are derived by class and kind, and never listed.

% slot(Slot, Setting): what a word in the slot must share with the one that it replaces: the category,
%   the roles and the inflection.
#defined slot/2.
% slot_address(Slot, Address): one of its positions.
#defined slot_address/2.
% spelled(Word, Setting): training shows how a sentence writes the word in this setting.
#defined spelled/2.

% slot_class(Slot, Class): the class of one of its positions.
slot_class(Slot, Class) :- slot_address(Slot, Address), sigma(Address, Class).

% spelled_kind(Setting, Kind): some word of this kind can be written in this setting.
spelled_kind(Setting, Kind) :- spelled(Word, Setting), tau(Word, Kind).

% hosts(Slot, Kind): a word of this kind that is spelled in the slot's setting may replace its word.
hosts(Slot, Kind) :- slot(Slot, Setting), spelled_kind(Setting, Kind),
                     allows(Class, Kind) : slot_class(Slot, Class).

% kind_words(Kind, Words): the kind has this many words, those known only from primitives included.
kind_words(Kind, Words) :- tau(_, Kind), Words = #count { Word : tau(Word, Kind) }.

% class_words(Class, Words): this many words are admitted at an address of the class.
class_words(Class, Words) :- known(Class),
                             Words = #sum { Size, Kind : allows(Class, Kind), kind_words(Kind, Size) }.

% admitted_words(Number, Words): that many at the training address with this number.
admitted_words(Number, Words) :- train_sigma(addr(Number), Class), class_words(Class, Words).
