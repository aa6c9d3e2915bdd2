% Each answer set is one well-formed term of the depth given.
%
% A term is a tree, and a sort is a type. A node of an object sort applies an operation, one of a data
% sort is a word, and one of an index sort is a bare integer that points at a variable. A BoundVar is
% a use of a variable, and has that variable's sort. Variables come from the caller's context, or from
% binders, which are operations. Both ways of referring to one count from the innermost, which is 0.
%
% The root node is top, and the node of an argument is (Parent, Slot). The variable at a binder's
% Position is (Node, Position). Fun binds one variable in its argument 1, so Fun(Num, BoundVar(0)) is
%
%     apply(top, "Fun", 2).  apply((top, 0), "Num", 0).  bound_var((top, 1)).  de_bruijn((top, 1), 0).
%
% The caller gives root(top, Sort), and for each variable of the context variable/2 and sees/3 at top.
% The signature comes as the facts of signature.lp:
%
%     sort(Sort, Kind)                    the Kind is object, data or index
%     vocabulary(Sort, Word), open(Sort)  a data sort lists its words, or else takes any
%     operation(Operation, Arity, Sort)   the Sort is that of the result
%     argument(Operation, Slot, Sort)
%     binds(Operation, Position, Sort)    a binder's variables
%     scoped(Operation, Slot)             the arguments that see them
%
% The typing rules of terms.lp read what is chosen here, with place/3, variable/2 and refers/2. They
% give back two predicates:
%
%     expected(Node, Sort)   the node exists, as the root or as an argument, and must have this sort
%     misfit(Node)           it is empty, or what stands there does not have that sort
%
% So each operation that is chosen makes its arguments expected, and those need a choice in turn.

% depth(Depth): the term has exactly this depth, in edges between object nodes.
#defined depth/1.

% budget(Node, Depth): the subterm here may be this deep.
budget(top, Depth)              :- depth(Depth).
budget((Node, Slot), Depth - 1) :- budget(Node, Depth), apply(Node, Operation, _),
                                   object_argument(Operation, Slot).

% object_argument(Operation, Slot): this argument is of an object sort.
object_argument(Operation, Slot) :- argument(Operation, Slot, Sort), sort(Sort, object).

% Generate: an operation, a word or a reference for each node. Once the budget is 0, only an operation
% without object arguments will do.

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
%   Below a binder of x and y, y is 0 and x is 1, and the index of each outer variable grows by 2.
sees((Node, Slot), Index + Count, Variable)                :- widens(Node, Slot, Count),
                                                              sees(Node, Index, Variable).
sees((Node, Slot), Count - 1 - Position, (Node, Position)) :- widens(Node, Slot, Count),
                                                              Position = 0..Count - 1.

% endless(Sort): some choice leads to a word of this open sort, so the terms cannot be listed.
%   The caller looks for this atom after grounding, and reports an error in place of solving.
endless(Sort) :- expected(_, Sort), open(Sort).

% Test: each node is one thing and fits its place, and some branch uses up the depth.

:- expected(Node, _), #count { op(Operation) : apply(Node, Operation, _); word(Word) : word(Node, Word);
                               bound_var : bound_var(Node); index : index(Node) } > 1.
:- misfit(_).
:- not budget(_, 0).
