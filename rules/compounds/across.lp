% What stands between a word and its head, in the sentence, must have been seen standing there.

% A node is one word of one example's tree. head/2 gives its parent, top/2 its root, and token/2 its
% index in the sentence. Its address is the path of labels that leads to it, and sigma gives that a
% class. A gap is a node that repeats one of its ancestors, as in a relative clause.
%
% A compound is a term that a test example may have only if some training example has it too. Take
% "the cat in the barn slept", and let the class of an address be its last label. Then cat is an
% "agent", it comes before its head, slept, and between them stands barn, an "nmod_in". So cat has
% the compound ("agent", before, "nmod_in").

% arc(Node, Side, First, Last): the tokens from First to Last lie between the node and its head.
arc(Node, before, Here + 1, There - 1) :- head(Node, Head), token(Node, Here), token(Head, There),
                                          Here < There.
arc(Node, after, There + 1, Here - 1)  :- head(Node, Head), token(Node, Here), token(Head, There),
                                          Here > There.

% class(Node, Class): the class of the node's address.
class(Node, Class) :- node(Node, Address, _), sigma(Address, Class).

% stands(Spot, Node, Class): a node that is no gap stands at this spot, a root and a token's index.
stands((Root, Index), Node, Class) :- token(Node, Index), not gap(Node), top(Node, Root),
                                      class(Node, Class).

% passes(Node, Class, Side, Spot): the node's arc passes over this spot.
passes(Node, Class, Side, (Root, First..Last)) :- arc(Node, Side, First, Last), top(Node, Root),
                                                  class(Node, Class).

compound(Node, (Class, Side, Between)) :- passes(Node, Class, Side, Spot), stands(Spot, _, Between).

% An explanation of the compound also points at the head, and at the word between.
involves(Node, (Class, Side, Between), (Head; Other)) :- passes(Node, Class, Side, Spot),
                                                         stands(Spot, Other, Between), head(Node, Head).
