% The Kan extensions of the incidence relation along sigma and tau. On discrete categories the left
% one is a union over each fibre and the right one an intersection.
%
% Joins are written two atoms at a time, because the grounder orders longer ones badly.

% train_sigma(Address, Class): sigma on the training addresses.
train_sigma(Address, Class) :- train_address(Address), sigma(Address, Class).

% train_tau(Word, Kind): tau on the training words.
train_tau(Word, Kind) :- train_word(Word), tau(Word, Kind).

% known(Class): the class of some training address.
known(Class) :- train_sigma(Address, Class).

%%% Left

% seen_in(Class, Word): the word was seen at some address of this class.
seen_in(Class, Word) :- seen(Address, Word), sigma(Address, Class).

% lan(Class, Kind): some word of this kind was seen at some address of this class.
lan(Class, Kind) :- seen_in(Class, Word), tau(Word, Kind).

%%% Right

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

% touches(Class, Kind): some word of this kind was seen throughout this class.
touches(Class, Kind) :- seen_throughout(Class, Word), tau(Word, Kind).

% lacks(Class, Kind): some training word of this kind was, and another was not.
lacks(Class, Kind) :- touches(Class, Kind), train_tau(Word, Kind), not seen_throughout(Class, Word).

% ran(Class, Kind): every training word of this kind was seen at every training address of the class.
ran(Class, Kind) :- touches(Class, Kind), not lacks(Class, Kind).
