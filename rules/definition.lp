% Admissibility, as Maeda, Seiller and Oseki (2026) define it. Read this file first.
%
% It compares every pair of examples, so it is for reading and testing. The other files derive the
% same verdicts sooner. `kanlog facts --plain` prints it with its facts, for stock clingo.
%
% Given: an example, known by its line, has a word at an address, which is a path from its root.
#defined position/3.
#defined train_position/3.
% Given: a collapse sends each address to a class, and each word to a kind.
#defined sigma/2.
#defined tau/2.

example(Line)       :- position(Line, _, _).
train_example(Line) :- train_position(Line, _, _).
seen(Address, Word) :- train_position(_, Address, Word).

% The left Kan extension: some word of this kind was seen at some address of this class.
lan(Class, Kind) :- seen(Address, Word), sigma(Address, Class), tau(Word, Kind).

% The right one: every training word of the kind was seen at every training address of the class.
ran(Class, Kind) :- lan(Class, Kind),
                    seen(Address, Word) : seen(Address, _), sigma(Address, Class),
                                          seen(_, Word), tau(Word, Kind).

% An example's signature is the set of its classes. Some training example must have the same.
has(Line, Class)       :- position(Line, Address, _), sigma(Address, Class).
train_has(Line, Class) :- train_position(Line, Address, _), sigma(Address, Class).

observed(Line) :- example(Line), train_example(Other),
                  train_has(Other, Class) : has(Line, Class);
                  has(Line, Class) : train_has(Other, Class).

% The gates: an unknown class, an unobserved signature, an unlicensed word.
fails(Line, g1) :- has(Line, Class), not lan(Class, _).
fails(Line, g2) :- example(Line), not observed(Line).
fails(Line, g3) :- position(Line, Address, Word), sigma(Address, Class), tau(Word, Kind),
                   not lan(Class, Kind).

% A fourth gate, which is not in the paper: a new compound. A site is a word or two in their
% example, and a compound file says what counts of it. Without such a file, no example fails here.
#defined site/2.
#defined train_site/2.
#defined compound/2.

seen_compound(Compound) :- train_site(_, Site), compound(Site, Compound).
fails(Line, g4)         :- site(Line, Site), compound(Site, Compound), not seen_compound(Compound).

% The verdict is the first gate that fails.
verdict(Line, Gate)       :- fails(Line, _), Gate = #min { Failed : fails(Line, Failed) }.
verdict(Line, admissible) :- example(Line), not fails(Line, _).
