% Which arguments of a corpus's functions are constants, and which of them share a sort.
%
% A function is a word with children in some example's tree. A Slot is one argument of one function,
% or the root. A Leaf is a word without children, together with its mark (such as quotes) and its
% category. All are numbers. A sort is a type: a data sort holds bare words, the constants, and every
% other slot holds expressions, which are whole trees.
%
% In GeoQuery the argument of stateid holds only names, so it gets a data sort. The argument of city
% holds functions and the leaf `all`, so it holds expressions; and so does the argument of lake, even
% if training shows only lake(all).

% holds_function(Slot): some example has a word with children here, or the slot is the root.
#defined holds_function/1.
% holds(Slot, Leaf): some example has this leaf here.
#defined holds/2.
% spelling(Leaf, Word): the leaf has this word.
#defined spelling/2.

% ambiguous(Slot): one word stands here as two different leaves, so the word alone is not enough.
ambiguous(Slot) :- spelt(Slot, Word, Leaf), spelt(Slot, Word, Other), Leaf < Other.

% spelt(Slot, Word, Leaf): the slot holds this leaf, which has this word.
spelt(Slot, Word, Leaf) :- holds(Slot, Leaf), spelling(Leaf, Word).

% expression_slot(Slot): any expression may stand here.
expression_slot(Slot) :- holds_function(Slot).
expression_slot(Slot) :- ambiguous(Slot).
expression_slot(Slot) :- holds(Slot, Leaf), expression(Leaf).

% expression(Leaf): the leaf stands where expressions do.
expression(Leaf) :- holds(Slot, Leaf), expression_slot(Slot).

% constant(Slot, Leaf): the slot holds only constants, and this leaf is one of them.
constant(Slot, Leaf) :- holds(Slot, Leaf), not expression_slot(Slot).

% size(Slot, Count): the slot holds so many different constants.
size(Slot, Count) :- constant_slot(Slot), Count = #count { Leaf : constant(Slot, Leaf) }.

% constant_slot(Slot): the slot holds only constants.
constant_slot(Slot) :- constant(Slot, _).

% share(Slot, Other, Leaf): both slots hold this constant.
share(Slot, Other, Leaf) :- constant(Slot, Leaf), constant(Other, Leaf), Slot < Other.

% overlap(Slot, Other): the slots have some constant in common.
overlap(Slot, Other) :- share(Slot, Other, _).

% alike(Slot, Other): over half of the constants of each slot are in the other too.
alike(Slot, Other) :- overlap(Slot, Other), Shared = #count { Leaf : share(Slot, Other, Leaf) },
                      size(Slot, Size), size(Other, OtherSize),
                      2 * Shared > Size, 2 * Shared > OtherSize.
alike(Slot, Other) :- alike(Other, Slot).

% reaches(First, Slot): a chain of alike slots leads from the first to this later one.
reaches(Slot, Slot)   :- constant_slot(Slot).
reaches(First, Other) :- reaches(First, Slot), alike(Slot, Other), First < Other.

% follows(Slot): a chain leads to this slot from an earlier one.
follows(Slot) :- reaches(First, Slot), First < Slot.

% group(Slot, First): this is the first of all the slots that chains connect with the slot.
group(Slot, First) :- reaches(First, Slot), not follows(First).

% group_spells(First, Word, Leaf, Slot): this slot of the group holds this leaf, which has this word.
group_spells(First, Word, Leaf, Slot) :- group(Slot, First), spelt(Slot, Word, Leaf).

% clashes(Slot): an earlier slot of its group has one of its words as another leaf, such as x for 'x'.
%   A term has only the word, so one sort cannot hold both.
clashes(Slot) :- group_spells(First, Word, Leaf, Slot), group_spells(First, Word, Other, Earlier),
                 Earlier < Slot, Leaf != Other.

% sort_of(Slot, First): the slot has the same data sort as this one, the first slot of that sort.
sort_of(Slot, First) :- group(Slot, First), not clashes(Slot).
sort_of(Slot, Slot)  :- clashes(Slot).
