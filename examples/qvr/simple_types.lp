% Simple typing for calc.qvr. Sorts tell an expression from a type; these rules tell whether the
% expression has a type.

% primitive(Word, Type): the builtin has this type.
primitive("zero", num).
primitive("succ", to(num, num)).

% denotes(Node, Type): this term of the sort Ty stands for the type.
denotes(Node, num)          :- op(Node, "Num").
denotes(Node, to(From, To)) :- op(Node, "To"), child(Node, 0, Left), child(Node, 1, Right),
                               denotes(Left, From), denotes(Right, To).

% call(Node, Function, Argument): the node calls the function on the argument.
call(Node, Function, Argument) :- op(Node, "Call"), child(Node, 0, Function), child(Node, 1, Argument).

% type(Node, Type): this expression has the type.
type(Node, Type)         :- op(Node, "Builtin"), child(Node, 0, Name), word(Name, Word),
                            primitive(Word, Type).
type(Node, Type)         :- refers(Node, Variable), annotation(Variable, Given), denotes(Given, Type).
type(Node, to(From, To)) :- op(Node, "Fun"), child(Node, 0, Given), child(Node, 1, Body),
                            denotes(Given, From), type(Body, To).
type(Node, To)           :- call(Node, Function, Argument), type(Function, to(From, To)),
                            type(Argument, From).

violation(Node, only_functions_are_called) :- call(Node, Function, _), type(Function, num).
violation(Node, argument_has_the_declared_type) :- call(Node, Function, Argument),
                                                   type(Function, to(From, _)),
                                                   type(Argument, Other), Other != From.
