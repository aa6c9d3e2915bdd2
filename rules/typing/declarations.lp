% Is a signature well formed? A signature declares sorts, which are types, and the operations that
% build trees of them, or else the kinds of a graph's vertices and edges. Only an object sort holds
% trees. A data sort holds words, perhaps those of a vocabulary, and an index sort integers.
%
% Each Entry numbers one mention of a name in the source text. A Space is a set of names that must
% differ: sort, parameter, operation, vertex_kind, edge_kind, or vocabulary(Space, Name) for the words
% of one sort or kind. The constructor `S : N -> N` gives
%
%     declares(1, operation, "S").  mentions(2, sort, "N").  mentions(3, sort, "N").  gives(4, "N").

% declares(Entry, Space, Name): this entry introduces the name.
#defined declares/3.
% mentions(Entry, Space, Name): this entry uses the name.
#defined mentions/3.
% gives(Entry, Sort): this entry is the result sort of a constructor or a binder.
#defined gives/2.
% closes(Entry, Sort): this entry is the vocabulary of the sort.
#defined closes/2.
% sort(Sort, Kind): the sort is of the kind object, data or index.
#defined sort/2.

% reserved(Name): no operation may have this name.
reserved("BoundVar"; "Data").

% declared(Space, Name): some entry introduces the name.
declared(Space, Name) :- declares(_, Space, Name).

% first(Space, Name, Entry): this is the earliest entry that introduces the name.
first(Space, Name, Earliest) :- declared(Space, Name),
                                Earliest = #min { Entry : declares(Entry, Space, Name) }.

% known(Space, Name): the name may be used. A parameter stands for a sort.
known(Space, Name) :- declared(Space, Name), Space = (sort; vertex_kind).
known(sort, Name)  :- declared(parameter, Name).

% flaw(Entry, Rule): this entry breaks the rule.
flaw(Entry, repeated)       :- declares(Entry, Space, Name), not first(Space, Name, Entry).
flaw(Entry, reserved)       :- declares(Entry, operation, Name), reserved(Name).
flaw(Entry, undeclared)     :- mentions(Entry, Space, Name), not known(Space, Name).
flaw(Entry, result_is_leaf) :- gives(Entry, Sort), sort(Sort, Kind), Kind != object.
flaw(Entry, vocab_not_data) :- closes(Entry, Sort), sort(Sort, Kind), Kind != data.
