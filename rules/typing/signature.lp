% A signature as facts. A signature says which trees, or terms, are well formed, or else which graphs.
%
% A sort is a type. An object sort holds terms, a data sort bare words, and an index sort integers
% that point at variables. An operation builds a term from arguments. It is a binder if it introduces
% variables, and else a constructor. A binder's first arguments annotate its variables, as a type
% does, and the others are in their scope.
%
% Names are strings, and arguments are numbered from 0. The binder
%
%     Fun : binds (x : Expr : t : Ty) in (result : Expr) -> Expr
%
% is  operation("Fun", 2, "Expr").  argument("Fun", 0, "Ty").  argument("Fun", 1, "Expr").
%     binds("Fun", 0, "Expr").  scoped("Fun", 1).
%
% A word is a string or a 32-bit integer. Any other is tagged, as in float("0.5").

%! sort(Sort, Kind): the sort is of the kind object, data or index.
#defined sort/2.
% open(Sort): this data sort takes any word.
#defined open/1.
%! vocabulary(Sort, Word): this closed data sort lists the word.
#defined vocabulary/2.
%! operation(Operation, Arity, Sort): a constructor or binder with so many arguments gives the sort.
#defined operation/3.
%! argument(Operation, Slot, Sort): this argument must have the sort.
#defined argument/3.
%! binds(Operation, Position, Sort): the binder's variable at this position has the sort.
#defined binds/3.
% scoped(Operation, Slot): this argument sees the binder's variables.
#defined scoped/2.
% vertex_kind(Kind): a graph may have vertices of this kind.
#defined vertex_kind/1.
% edge_kind(Kind, Source, Target): an edge of this kind joins vertices of these kinds.
#defined edge_kind/3.
% undirected(Kind): an edge of this kind may be given either way round.
#defined undirected/1.
