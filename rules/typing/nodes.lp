% Whole terms, with a fact for every node: what derivations and users' constraints read, together
% with the facts of signature.lp and terms.lp.
%
% A term is a tree, and a sort is a type. From terms.lp come expected(Node, Sort), the sort that a
% node's place asks for, and fits(Node, Rule), which says that the node itself has that sort, whatever
% its arguments are. This file extends that verdict to whole subterms.
%
% Nodes and variables are numbers. Fun is a binder: it introduces a variable, which its argument 0
% annotates with a type and BoundVar(0) uses. So Fun(Num, BoundVar(0)), on line 1 of its file, is
%
%     term(1, 0).  root(0, "Expr").  apply(0, "Fun", 2).
%     child(0, 0, 1).  place(1, "Fun", 0).  apply(1, "Num", 0).
%     child(0, 1, 2).  place(2, "Fun", 1).  bound_var(2).  de_bruijn(2, 0).  refers(2, 0).
%     variable(0, "Expr").  bound_by(0, 0, 0).  annotation(0, 1).

%! term(Term, Node): this node is the root of the term with this number.
#defined term/2.
%! child(Parent, Slot, Node): the node is this argument of the parent.
#defined child/3.
%! de_bruijn(Node, Index): this BoundVar or index reaches a variable so many steps out.
#defined de_bruijn/2.
%! bound_by(Variable, Node, Position): the binder at this node introduces it, at this position from 0.
#defined bound_by/3.
%! annotation(Variable, Node): this node is the variable's annotation.
#defined annotation/2.

%! op(Node, Operation): the node applies the operation.
op(Node, Operation) :- apply(Node, Operation, _).

%! node(Term, Node): the node is part of the term.
node(Term, Node) :- term(Term, Node).
node(Term, Node) :- node(Term, Parent), child(Parent, _, Node).

%! has_sort(Node, Sort): the subterm at this node is well formed, and of its expected sort.
has_sort(Node, Sort) :- fits(Node, _), expected(Node, Sort), not apply(Node, _, _).
has_sort(Node, Sort) :- fits(Node, _), expected(Node, Sort), apply(Node, _, Arity),
                        sound_arguments(Node, Arity).

% sound_arguments(Node, Count): the node's first Count arguments are well formed.
sound_arguments(Node, 0)        :- apply(Node, _, _).
sound_arguments(Node, Slot + 1) :- sound_arguments(Node, Slot), sound_argument(Node, Slot).

% sound_argument(Node, Slot): this argument of the node is well formed.
sound_argument(Node, Slot) :- child(Node, Slot, Child), has_sort(Child, Sort).

%! well_formed(Term): the term has the sort that it should have.
well_formed(Term) :- term(Term, Node), has_sort(Node, _).

%! violation(Node, Constraint): the node breaks a user's constraint of this name. Users' rules derive it.
#defined violation/2.
