% Rules typed over arg+sibling.

% Typed
top(S,W) :- under(S,W,_,_).
compound(S,W) :- top(S,W).

% From rules/collapses/arg.lp
core("agent").
core("theme").
core("recipient").
core("nsubj").
core("obj").
core("iobj").
core("ARG0").
core("ARG1").
core("ARG2").
core("ARG3").
core("ARG4").
core("ARG5").
core("ARG6").
core("ARG7").
core("ARG8").
core("ARG9").
core(Label) :- subtype(Label,"nsubj").
core(Label) :- subtype(Label,"obj").
core(Label) :- subtype(Label,"iobj").
sigma(Address,root) :- root(Address).
sigma(Address,arg) :- last(Address,Label); core(Label).
sigma(Address,Label) :- last(Address,Label); not core(Label).

% From rules/compounds/sibling.lp
compound'(Site,(Class,Kind,OtherClass,OtherKind)) :- beside(Site,_,Address,Word,OtherAddress,OtherWord); sigma(Address,Class); sigma(OtherAddress,OtherClass); tau(Word,Kind); tau(OtherWord,OtherKind); (Class,Kind) <= (OtherClass,OtherKind).
compound(Site,("sibling",Term)) :- compound'(Site,Term).
