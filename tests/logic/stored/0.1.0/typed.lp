% Rules typed over last.

% Typed
typed_sigma(A,participant) :- last(A,"agent").
typed_sigma(A,participant) :- last(A,"theme").
head(W,noun) :- attr(W,"category","noun").
tau(W,K) :- head(W,K).

% From rules/collapses/last.lp
earlier_sigma(Address,root) :- root(Address).
earlier_sigma(Address,Label) :- last(Address,Label).

% Typed rules come first; the earlier ones decide the rest.
sigma(X,Class) :- typed_sigma(X,Class).
sigma(X,Class) :- earlier_sigma(X,Class); not typed_sigma(X,_).
