% Which pieces have the same signature. This file computes
%
%   alike(Piece, Other)     :- piece(Piece), piece(Other),
%                              feature(Other, Feature) : feature(Piece, Feature);
%                              feature(Piece, Feature) : feature(Other, Feature).
%   signature(Piece, Least) :- piece(Piece), Least = #min { Other : alike(Piece, Other) }.
%
% A piece is a numbered tree, or part of one. Its features are made of the classes that sigma gives
% its addresses. A file in signatures/ says what they are, and which pieces training supplies and a
% test example needs.
%
% Comparing all pairs would be quadratic, so this is a hash table. The sum of its features' weights
% puts each piece into a bucket, and it is compared with that bucket's least piece, the leader. The
% sum only picks candidates: comparison decides. Suppose that five pieces have one sum:
%
%   piece      1        2       3        4       5
%   features   a        a       b        b       c
%   role       leader           stray    stray   stray
%                               deputy           outlier
%   signature  1        1       3        3       5

% class_number(Class, Number): the greatest number among the class's addresses.
class_number(Class, Greatest) :- sigma(_, Class),
                                 Greatest = #max { Number : sigma(addr(Number), Class) }.

% weight(Class, Weight): a scrambled number for a class. All products stay within 32 bits.
weight(Class, Cube * 512 + Square \ 512) :- class_number(Class, Number),
                                            Seed = (Number \ 32749 * 7919 + 1009) \ 32749,
                                            Square = Seed * Seed \ 32719,
                                            Cube = Square * Seed \ 32717.

% code(Address, Code): the address's class as a feature, (Weight, Class).
code(Address, (Weight, Class)) :- weight(Class, Weight), sigma(Address, Class).

% piece(Piece): it has a signature.
piece(Piece) :- supplies(Piece, Count).
piece(Piece) :- needs(Template, Piece).

% fingerprint(Piece, Sum): the sum of its features' weights.
fingerprint(Piece, Sum) :- piece(Piece),
                           Sum = #sum { Weight, Name : feature(Piece, (Weight, Name)) }.

% bucket(Sum): the fingerprint of some piece.
bucket(Sum) :- fingerprint(Piece, Sum).

% leader(Sum, Leader): the least piece with this fingerprint.
leader(Sum, Leader) :- bucket(Sum), Leader = #min { Piece : fingerprint(Piece, Sum) }.

% follows(Piece, Leader): another piece leads its bucket.
follows(Piece, Leader) :- fingerprint(Piece, Sum), leader(Sum, Leader), Piece != Leader.

% stray(Piece): its features differ from its leader's, although their fingerprints agree.
stray(Piece) :- follows(Piece, Leader), feature(Piece, Feature), not feature(Leader, Feature).
stray(Piece) :- follows(Piece, Leader), feature(Leader, Feature), not feature(Piece, Feature).

% astray(Leader, Piece): a stray in this leader's bucket.
astray(Leader, Piece) :- stray(Piece), follows(Piece, Leader).

% deputy(Leader, Deputy): the least stray in the bucket.
deputy(Leader, Deputy) :- leader(Sum, Leader), astray(Leader, _),
                          Deputy = #min { Piece : astray(Leader, Piece) }.

% outlier(Leader, Piece): a stray that differs from the deputy too.
outlier(Leader, Piece) :- deputy(Leader, Deputy), exceeds(Piece, Deputy).
outlier(Leader, Piece) :- deputy(Leader, Deputy), exceeds(Deputy, Piece).

% rival(Piece, Other): two strays to compare. Only outliers, which take two collisions in one
%   bucket, are compared pair by pair.
rival(Piece, Deputy) :- deputy(Leader, Deputy), astray(Leader, Piece).
rival(Deputy, Piece) :- deputy(Leader, Deputy), astray(Leader, Piece).
rival(Piece, Other)  :- outlier(Leader, Piece), outlier(Leader, Other).

% exceeds(Piece, Other): the first rival has a feature that the second lacks.
exceeds(Piece, Other) :- rival(Piece, Other), feature(Piece, Feature), not feature(Other, Feature).

%! signature(Piece, Signature): its signature, named by the least piece with the same features.
signature(Leader, Leader) :- leader(Sum, Leader).
signature(Piece, Leader)  :- follows(Piece, Leader), not stray(Piece).
signature(Piece, Least)   :- stray(Piece),
                             Least = #min { Other : rival(Piece, Other), not exceeds(Piece, Other),
                                                                         not exceeds(Other, Piece) }.
