% What a collapse lets in, beside the test examples. Products of these sizes overflow clingo's
% integers, so they are left to the caller.
%
% A collapse merges addresses (paths of labels in a tree) into classes, and words into kinds. These
% rules read:
%
%   train_sigma(Address, Class)   the class of a training address, which is then known(Class)
%   kind_size(Kind, Words)        the number of training words of a kind
%   allows(Class, Kind)           words of the kind are admitted in the class
%   ran(Class, Kind)              each of them was seen at each training address of the class
%   trained_signature(Signature)  a shape of tree that training has, once addresses are merged

% upper_size(Class, Size): the training words that are admitted at an address of this class.
upper_size(Class, Size) :- known(Class),
                           Size = #sum { Words, Kind : allows(Class, Kind), kind_size(Kind, Words) }.

% choices(Number, Size): that size at the training address with this number.
choices(Number, Size) :- train_sigma(addr(Number), Class), upper_size(Class, Size).

% lower_pairs(Count): the (address, word) pairs that ran/2, the right Kan extension, keeps.
lower_pairs(Count) :- Count = #sum { Words, Address, Kind : ran(Class, Kind), kind_size(Kind, Words),
                                                            train_sigma(Address, Class) }.

% classes(Count): the number of classes of training addresses.
classes(Count) :- Count = #count { Class : known(Class) }.

% signatures(Count): the number of distinct signatures in training.
signatures(Count) :- Count = #count { Signature : trained_signature(Signature) }.
