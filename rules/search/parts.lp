% What examples ask of a training set, under a given collapse: pairs of a class and a kind of word,
% and signatures. Repair and split choose among rows by these parts.

% train_sigma(Address, Class): any class may come to be known, so every piece gets a signature.
train_sigma(Address, Class) :- sigma(Address, Class).
