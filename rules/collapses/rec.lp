% Each run of one repeated label counts once, so ccomp.ccomp.theme is ccomp.theme.

sigma(Address, root)           :- root(Address).
sigma(Address, Class)          :- child(Parent, Label, Address), sigma(Parent, Class),
                                  last(Parent, Label).
sigma(Address, (Class, Label)) :- child(Parent, Label, Address), sigma(Parent, Class),
                                  not last(Parent, Label).
