% Each answer set is one well-formed term of the depth given. Goes with signature.lp and terms.lp.
%
% The root node is top, and the node of an argument is (Parent, Slot).

% depth(Depth): the term has exactly this depth, in edges between object nodes.
#defined depth/1.

% budget(Node, Depth): the subterm here may be this deep.
budget(top, Depth)              :- depth(Depth).
budget((Node, Slot), Depth - 1) :- budget(Node, Depth), apply(Node, Operation, _),
                                   object_argument(Operation, Slot).

% object_argument(Operation, Slot): this argument is of an object sort.
object_argument(Operation, Slot) :- argument(Operation, Slot, Sort), sort(Sort, object).

% Generate: an operation, a word or a reference for each node.

{ apply(Node, Operation, Arity) } :- expected(Node, Sort), operation(Operation, Arity, Sort),
                                     not object_argument(Operation, _).
{ apply(Node, Operation, Arity) } :- expected(Node, Sort), operation(Operation, Arity, Sort),
                                     budget(Node, Depth), Depth > 0.
{ word(Node, Word) }              :- expected(Node, Sort), vocabulary(Sort, Word).
{ bound_var(Node) }               :- sees(Node, _, _).
{ index(Node) }                   :- expected(Node, Sort), sort(Sort, index).

% de_bruijn(Node, Index): this BoundVar or index reaches so many steps out.
1 { de_bruijn(Node, Index) : sees(Node, Index, _) } 1 :- bound_var(Node).
1 { de_bruijn(Node, Index) : sees(Node, Index, _) } 1 :- index(Node).

% Define: the places of the arguments, and the variables in scope at each.

place((Node, Slot), Operation, Slot) :- apply(Node, Operation, _), argument(Operation, Slot, _).
variable((Node, Position), Sort)     :- apply(Node, Operation, _), binds(Operation, Position, Sort).
refers(Node, Variable)               :- de_bruijn(Node, Index), sees(Node, Index, Variable).

% introduces(Operation, Slot, Count): this argument sees so many variables more than its parent.
introduces(Operation, Slot, Count) :- argument(Operation, Slot, _),
                                      Count = #count { Position : binds(Operation, Position, _),
                                                                  scoped(Operation, Slot) }.

% widens(Node, Slot, Count): this argument of the node sees so many variables more than the node.
widens(Node, Slot, Count) :- apply(Node, Operation, _), introduces(Operation, Slot, Count).

% sees(Node, Index, Variable): at this node the index stands for the variable.
sees((Node, Slot), Index + Count, Variable)          :- widens(Node, Slot, Count),
                                                        sees(Node, Index, Variable).
sees((Node, Slot), Count - 1 - Place, (Node, Place)) :- widens(Node, Slot, Count),
                                                        Place = 0..Count - 1.

% wants_words(Sort): a term may have a word of this sort, whose vocabulary is open.
wants_words(Sort) :- expected(_, Sort), open(Sort).

% Test: each node is one thing and fits its place, and some branch uses up the depth.

:- expected(Node, _), #count { op(Operation) : apply(Node, Operation, _); word(Word) : word(Node, Word);
                               bound_var : bound_var(Node); index : index(Node) } > 1.
:- misfit(_).
:- not budget(_, 0).
