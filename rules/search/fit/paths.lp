% The classes of addresses in a collapse that `kanlog fit` makes, if it looks at whole paths.
% An address is a path of labels in a tree, and sigma gives it its class. Facts say which paths are
% alike: with merged("agent", "theme"), ccomp.theme has the class of ccomp.agent, and with
% repeats_forgotten("ccomp"), so has ccomp.ccomp.agent.

% merged(Label, Other): the second label counts as the first.
#defined merged/2.

% step(Parent, Label, Address): the address is its parent and then this label, or one merged with it.
step(Parent, Label, Address) :- child(Parent, Other, Address), merged(Label, Other).
step(Parent, Label, Address) :- child(Parent, Label, Address), not merged(_, Label).

% repeats_forgotten(Label): a run of this label counts once.
#defined repeats_forgotten/1.

% repeat(Address): its last label goes on with such a run.
repeat(Address) :- repeats_forgotten(Label), step(Parent, Label, Address), step(_, Label, Parent).

% Apart from that, the whole path counts.
sigma(Address, root)           :- root(Address).
sigma(Address, Class)          :- sigma(Parent, Class), step(Parent, Label, Address), repeat(Address).
sigma(Address, (Class, Label)) :- sigma(Parent, Class), step(Parent, Label, Address),
                                  not repeat(Address).
