% Names in a user's rule file that the signature lacks. Such a name matches nothing, so a
% constraint with a misspelt name would silently forbid nothing.
%
% Such rules constrain trees. The signature gives the names that a tree can have: its operations, its
% sorts (types), and the words of its data sorts. A data sort is closed if it has a vocabulary, and else
% open(Sort). Any word may occur at an open sort, so a word can be wrong only if no sort is open, or if
% the rule shows that its node is of a closed sort.
%
% A Column is one argument of one predicate, written (Name, Arity, Place). A Use is one occurrence
% of a constant. In
%
%     banned("play").   violation(N, no) :- op(N, Operation), banned(Operation).
%
% the variable joins the column of banned to the second column of op, so "play" must be an operation.

% constant(Use, Rule, Column, Value): the rule writes this constant in an atom's column.
#defined constant/4.
% variable_in(Rule, Variable, Column): the rule writes this variable in an atom's column.
#defined variable_in/3.
% compared(Use, Rule, Variable, Value): the rule says Variable = Value, or Variable != Value.
#defined compared/4.
% word_of(Rule, Atom, Node): this atom of the rule is word(Node, ...), and Node is a variable.
#defined word_of/3.
% in_atom(Use, Atom): the constant is written in this atom.
#defined in_atom/2.
% said(Rule, Node, Sort): the rule says has_sort(Node, Sort) or expected(Node, Sort).
#defined said/3.
% applies(Rule, Node, Operation): the rule says op(Node, Operation).
#defined applies/3.
% below(Rule, Parent, Slot, Node): the rule says child(Parent, Slot, Node), with a number as the slot.
#defined below/4.

% given(Column, Noun): the typing rules put only operations, sorts or words in this column.
%   So ("op", 2, 1) is the second argument of op/2, and the Noun is operation, sort or word.
given((("op", 2, 1); ("apply", 3, 1); ("place", 3, 1); ("operation", 3, 0); ("argument", 3, 0);
       ("binds", 3, 0); ("scoped", 2, 0); ("binder", 1, 0)), operation).
given((("has_sort", 2, 1); ("expected", 2, 1); ("root", 2, 1); ("variable", 2, 1); ("sort", 2, 0);
       ("open", 1, 0); ("vocabulary", 2, 0); ("operation", 3, 2); ("argument", 3, 2);
       ("binds", 3, 2); ("points_at", 2, 1)), sort).
given((("word", 2, 1); ("vocabulary", 2, 1)), word).

% ranges(Rule, Variable, Noun): the rule's variable stands in such a column.
ranges(Rule, Variable, Noun) :- variable_in(Rule, Variable, Column), given(Column, Noun).

% joined(Column, Noun): some rule joins this column of the user's own to such a column.
joined(Column, Noun) :- ranges(Rule, Variable, Noun), variable_in(Rule, Variable, Column),
                        not given(Column, _).

% meant(Use, Noun, Value): the constant is meant as an operation, a sort or a word.
meant(Use, Noun, Value) :- constant(Use, _, Column, Value), given(Column, Noun).
meant(Use, Noun, Value) :- compared(Use, Rule, Variable, Value), ranges(Rule, Variable, Noun).

% known(Noun, Value): the signature has such an operation, sort or word.
known(operation, Name) :- operation(Name, _, _).
known(sort, Name)      :- sort(Name, _).
known(word, Word)      :- vocabulary(_, Word).

% node_sort(Rule, Node, Sort): the rule holds only for nodes of this sort.
node_sort(Rule, Node, Sort) :- said(Rule, Node, Sort).
node_sort(Rule, Node, Sort) :- below(Rule, Parent, Slot, Node), applies(Rule, Parent, Operation),
                               argument(Operation, Slot, Sort).

% closed_use(Use): the constant is a word at a node of a closed sort.
closed_use(Use) :- in_atom(Use, Atom), word_of(Rule, Atom, Node), node_sort(Rule, Node, Sort),
                   sort(Sort, data), not open(Sort).

% unknown(Use, Noun): the constant can never match.
unknown(Use, Noun) :- meant(Use, Noun, Value), Noun != word, not known(Noun, Value).
unknown(Use, word) :- meant(Use, word, Value), not known(word, Value), not open(_).
unknown(Use, word) :- meant(Use, word, Value), not known(word, Value), closed_use(Use).
unknown(Use, Noun) :- constant(Use, _, Column, Value), joined(Column, Noun), Noun != word,
                      not known(Noun, Value).

% listed_word(Use, Value): the constant is in a list of the user's own, and is no word of a closed
%   signature. A lexicon may well hold more words than the signature, so this alone is no fault.
listed_word(Use, Value) :- constant(Use, _, Column, Value), joined(Column, word),
                           not known(word, Value), not open(_).
