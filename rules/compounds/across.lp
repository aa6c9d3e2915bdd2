% What stands between a word and its head, in the sentence, must have been seen standing there.

% arc(Node, Side, First, Last): the tokens from First to Last lie between the node and its head.
arc(Node, before, Own + 1, Other - 1) :- head(Node, Head), token(Node, Own), token(Head, Other),
                                         Own < Other.
arc(Node, after, Other + 1, Own - 1)  :- head(Node, Head), token(Node, Own), token(Head, Other),
                                         Own > Other.

% class(Node, Class): the class of the node's address.
class(Node, Class) :- node(Node, Address, _), sigma(Address, Class).

% stands(Spot, Node, Class): a node that is no gap stands at this spot, a root and a token's index.
stands((Root, Index), Node, Class) :- token(Node, Index), not gap(Node), top(Node, Root),
                                      class(Node, Class).

% passes(Node, Class, Side, Spot): the node's arc passes over this spot.
passes(Node, Class, Side, (Root, First..Last)) :- arc(Node, Side, First, Last), top(Node, Root),
                                                  class(Node, Class).

compound(Node, (Class, Side, Between)) :- passes(Node, Class, Side, Spot), stands(Spot, _, Between).

involves(Node, (Class, Side, Between), (Head; Other)) :- passes(Node, Class, Side, Spot),
                                                         stands(Spot, Other, Between), head(Node, Head).
