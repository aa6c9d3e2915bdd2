% The items of a weighted deduction, and its goals. Weights are torch's business.
%
% A deduction is a chart parser. Its lexicon makes items of the input's words, its rules derive further
% items from those, and the chart is all of them. A span item says that the words from one position to
% another have a category, such as S. A goal is an item that stands for a complete parse.
%
% An item is a constant or a tuple of a functor and arguments: ("span", 0, 2, atom("S")).
% The deduction's own rules come beside this file, each as a rule for derived/1:
%
%   derived(("span", I, J, atom("S"))) :- item(("span", I, K, atom("NP"))),
%                                         item(("span", K, J, atom("VP"))).
%
% So do these facts:
%
%   word(Position, Word)                 the input, if it is a list of words
%   words(Count)                         and its length
%   given(Number, Item)                  the input, if it is a list of items
%   entry(Number, Word, Category, Form)  the lexicon
%   with_forms                           spans have a logical form as their fourth argument
%   start(Name)                          the name of the goal
%   depth(Limit)                         how deep a conclusion's category may nest, if it is limited
%   nesting_limit(Limit)                 how deep any item may nest
%
% For each candidate and its parts, nesting.lp defines functor(Term, Name), arity(Term, Count), which
% leaves the functor out, and nesting(Term, Nesting), which is 0 for a constant.

% lexical(Number, Item): this entry of the lexicon yields the item from a word of the input.
lexical(Number, ("span", Position, Position + 1, Category)) :-
    word(Position, Word), entry(Number, Word, Category, _), not with_forms.
lexical(Number, ("span", Position, Position + 1, Category, Form)) :-
    word(Position, Word), entry(Number, Word, Category, Form), with_forms.

% axiom(Item): it needs no premise.
axiom(Item) :- lexical(_, Item).
axiom(Item) :- given(_, Item).

% candidate(Item): an axiom, or a conclusion that may yet be dropped.
candidate(Item) :- axiom(Item).
candidate(Item) :- derived(Item).

% span(Item, From, To, Category): the candidate is a span, with or without a logical form.
span(("span", From, To, Category), From, To, Category) :-
    candidate(("span", From, To, Category)).
span(("span", From, To, Category, Form), From, To, Category) :-
    candidate(("span", From, To, Category, Form)).

% category(Item, Category): what the depth limit measures: a span's category, or else the item.
%   An item is no span if it has another functor, or neither of a span's two arities.
category(Item, Category) :- span(Item, _, _, Category).
category(Item, Item)     :- candidate(Item), functor(Item, Name), Name != "span".
category(Item, Item)     :- candidate(Item), arity(Item, Arity), Arity != 3, Arity != 4.

% kept(Item): the conclusion is within the depth limit.
kept(Item) :- derived(Item), not depth(_).
kept(Item) :- derived(Item), category(Item, Category), nesting(Category, Nesting),
              depth(Limit), Nesting <= Limit.

% item(Item): it is in the chart.
item(Item) :- axiom(Item).
item(Item) :- kept(Item), nesting(Item, Nesting), nesting_limit(Limit), Nesting <= Limit.

% runaway: the rules build ever deeper items, and the chart is cut short.
runaway :- kept(Item), not item(Item).

% whole(From, To): the extent of the input.
whole(0, Count) :- words(Count).
whole(0, Last)  :- not words(_), Last = #max { To : given(_, Item), span(Item, _, To, _) }.

% goal(Item): the start atom, an item headed by it, or a span of it over the whole input.
goal(atom(Name)) :- start(Name), item(atom(Name)).
goal(Item)       :- start(Name), functor(Item, Name), item(Item).
goal(Item)       :- start(Name), whole(From, To), span(Item, From, To, atom(Name)), item(Item).

#defined word/2.  #defined words/1.  #defined given/2.  #defined entry/4.
#defined with_forms/0.  #defined start/1.  #defined depth/1.  #defined derived/1.
