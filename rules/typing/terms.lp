% The typing rules of terms, over the facts of signature.lp.
%
% A term is a tree, and a sort is a type. The signature gives operation(Operation, Arity, ResultSort),
% argument(Operation, Slot, Sort) and sort(Sort, Kind). An object sort holds what operations give. A
% data sort holds the words of its vocabulary, or any word if it is open. An index sort holds bare
% integers that point at a variable of any sort, whereas BoundVar(I) is a term of its variable's sort.
% A binder is an operation that introduces variables, and the context has a term's free ones.
%
% Each rule looks at one node and the place where it stands, so a term is well formed exactly when
% every node fits. A Node is one node of a term, or else stands for all that are alike in both ways.
%
% In each body, the predicates that have many atoms all share the Node. Were two joined by a Sort
% alone, the grounder might try every pair of their atoms.

%! root(Node, Sort): the node is a whole term, which should have the sort.
#defined root/2.
% place(Node, Operation, Slot): the node is this argument of such an operation.
#defined place/3.
%! apply(Node, Operation, Arity): the node applies the operation to so many arguments.
#defined apply/3.
%! word(Node, Word): the node is a bare word.
#defined word/2.
% vector(Node): the node is a vector of numbers, given in place of a word.
#defined vector/1.
%! bound_var(Node): the node is a BoundVar.
#defined bound_var/1.
% index(Node): the node is a bare integer where an index belongs.
#defined index/1.
%! refers(Node, Variable): this BoundVar or index reaches the variable.
#defined refers/2.
%! variable(Variable, Sort): a binder or the context introduces the variable, with this sort.
#defined variable/2.

%! expected(Node, Sort): the node stands where this sort belongs.
expected(Node, Sort) :- root(Node, Sort).
expected(Node, Sort) :- place(Node, Operation, Slot), argument(Operation, Slot, Sort).

% binder(Operation): the operation binds variables.
binder(Operation) :- binds(Operation, _, _).

% listed(Node, Sort): the node is a word of the sort's vocabulary.
listed(Node, Sort) :- word(Node, Word), vocabulary(Sort, Word).

%! fits(Node, Rule): by this typing rule the node has its expected sort, if its arguments have theirs.
fits(Node, data_leaf)      :- listed(Node, Sort), expected(Node, Sort).
fits(Node, data_leaf)      :- word(Node, _), expected(Node, Sort), open(Sort).
fits(Node, data_leaf)      :- vector(Node), expected(Node, Sort), open(Sort).
fits(Node, bound_variable) :- bound_var(Node), points_at(Node, Sort), expected(Node, Sort).
fits(Node, index)          :- index(Node), points_at(Node, _), expected(Node, Sort), sort(Sort, index).
fits(Node, constructor)    :- gives_expected(Node, Operation), not binder(Operation).
fits(Node, binder)         :- gives_expected(Node, Operation), binder(Operation).

% points_at(Node, Sort): this BoundVar or index reaches a variable of the sort.
points_at(Node, Sort) :- refers(Node, Variable), variable(Variable, Sort).

% gives(Node, Operation, Sort): the node gives the operation its full count of arguments, making the sort.
gives(Node, Operation, Sort) :- apply(Node, Operation, Arity), operation(Operation, Arity, Sort).

% gives_expected(Node, Operation): the sort that the node makes is the expected one.
gives_expected(Node, Operation) :- gives(Node, Operation, Sort), expected(Node, Sort).

% misfit(Node): no typing rule gives the node its expected sort.
misfit(Node) :- expected(Node, _), not fits(Node, _).

% cause(Node, Rule): the node does not fit, and for a narrower reason than its sort.
%   A BoundVar comes as apply/3 only if its arguments are not one integer.
cause(Node, unknown_operation)        :- apply(Node, Operation, _), Operation != "BoundVar",
                                         not operation(Operation, _, _).
cause(Node, malformed_variable)       :- apply(Node, "BoundVar", _).
cause(Node, wrong_arity)              :- apply(Node, Operation, _), operation(Operation, _, _),
                                         not gives(Node, Operation, _).
cause(Node, word_outside_vocabulary)  :- misfit(Node), word(Node, _),
                                         expected(Node, Sort), sort(Sort, data).
cause(Node, unbound_variable)         :- bound_var(Node), not points_at(Node, _).
cause(Node, unbound_variable)         :- index(Node), not points_at(Node, _).
cause(Node, variable_of_another_sort) :- misfit(Node), bound_var(Node), points_at(Node, _).

%! fault(Node, Rule): the node does not fit, because it breaks this rule.
fault(Node, Rule)       :- misfit(Node), cause(Node, Rule).
fault(Node, wrong_sort) :- misfit(Node), not cause(Node, _).
