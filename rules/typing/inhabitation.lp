% The least depth at which each sort and operation has a term, over the facts of signature.lp.
%
% A term is a tree, and a sort is a type. The signature gives operation(Operation, Arity, ResultSort),
% argument(Operation, Slot, Sort) and sort(Sort, Kind). An object sort holds what operations give, a
% data sort words, and an index sort integers that point at any variable. A binder is an operation
% that introduces variables, binds(Operation, Position, Sort), for its scoped(Operation, Slot) arguments.
%
% Depth counts edges between object nodes: with Z : -> N and S : N -> N, Z has the least depth 0, S
% has 1, and the sort N has 0. A variable is itself a term of depth 0, so it matters which sorts have a
% variable in scope, but not how many.
%
% A Scope is the set of sorts that binders have added to the given ones, as a sum of bits. If Expr is 1
% and Ty is 2, then 3 has both and 0 neither. `?` is bitwise or, a union, and `&` is bitwise and.

% given(Sort): the context has a variable of this sort.
#defined given/1.
% bit(Sort, Bit): this power of two stands for a sort that some binder binds.
#defined bit/2.
% horizon(Depth): look no deeper than this.
#defined horizon/1.

% depth(Depth): a depth within the horizon.
depth(0..Horizon) :- horizon(Horizon).

% adds(Operation, Bits): the sorts that the binder brings into scope.
adds(Operation, Bits) :- binds(Operation, 0, _),
                         Bits = #sum { Bit : binds(Operation, _, Sort), bit(Sort, Bit) }.

% scope(Scope): some nest of binders leads to this scope.
scope(0).
scope(Scope ? Bits) :- scope(Scope), adds(_, Bits).

% visible(Scope, Sort): the scope has a variable of this sort.
visible(Scope, Sort) :- scope(Scope), given(Sort).
visible(Scope, Sort) :- scope(Scope), bit(Sort, Bit), Scope & Bit != 0.

% needs(Scope, Operation, Slot, Inner, Sort): this argument is a term of the sort in the inner scope.
needs(Scope, Operation, Slot, Scope ? Bits, Sort) :- scope(Scope), argument(Operation, Slot, Sort),
                                                     scoped(Operation, Slot), adds(Operation, Bits).
needs(Scope, Operation, Slot, Scope, Sort)        :- scope(Scope), argument(Operation, Slot, Sort),
                                                     not scoped(Operation, Slot).

% within(Scope, Sort, Depth): the sort has a term of at most this depth.
within(Scope, Sort, Depth) :- visible(Scope, Sort), depth(Depth).
within(Scope, Sort, Depth) :- scope(Scope), sort(Sort, data), depth(Depth).
within(Scope, Sort, Depth) :- visible(Scope, _), sort(Sort, index), depth(Depth).
within(Scope, Sort, Depth) :- buildable(Scope, Operation, Depth), operation(Operation, _, Sort).

% supplies(Scope, Sort, Depth): an operation of this depth can have an argument of the sort.
supplies(Scope, Sort, Depth + 1) :- within(Scope, Sort, Depth), sort(Sort, object).
supplies(Scope, Sort, Depth)     :- within(Scope, Sort, Depth), not sort(Sort, object).

% fillable(Scope, Operation, Slot, Depth): this argument exists within the operation's depth.
fillable(Scope, Operation, Slot, Depth) :- supplies(Inner, Sort, Depth),
                                           needs(Scope, Operation, Slot, Inner, Sort).

% filled(Scope, Operation, Count, Depth): the operation's first Count arguments are all fillable.
filled(Scope, Operation, 0, Depth)        :- scope(Scope), operation(Operation, _, _), depth(Depth).
filled(Scope, Operation, Slot + 1, Depth) :- filled(Scope, Operation, Slot, Depth),
                                             fillable(Scope, Operation, Slot, Depth).

% buildable(Scope, Operation, Depth): the operation heads a term of at most this depth.
buildable(Scope, Operation, Depth) :- filled(Scope, Operation, Arity, Depth),
                                      operation(Operation, Arity, _).

% least_sort_depth(Sort, Depth): the depth of the sort's shallowest term in the given context.
least_sort_depth(Sort, Depth) :- within(0, Sort, Depth), not within(0, Sort, Depth - 1).

% least_operation_depth(Operation, Depth): the depth of the shallowest term that it heads there.
least_operation_depth(Operation, Depth) :- buildable(0, Operation, Depth),
                                           not buildable(0, Operation, Depth - 1).

% unsettled: a sort gets its first term at the horizon, so another may get one beyond it.
unsettled :- horizon(Depth), within(Scope, Sort, Depth), not within(Scope, Sort, Depth - 1).
