% The facts that describe a training set and a test set. Each is loaded only if a rule reads it.
%
% An example is a tree of words. An address is a path of labels from its root, a position is a word
% at its address, and the example's template is all its addresses.
%
% "Emma ate a cake", eat(agent = Emma, theme = cake), as the only training example gives
%
%   root(addr(0)).   child(addr(0), "agent", addr(1)).   child(addr(0), "theme", addr(2)).
%   seen(addr(0), "eat").   seen(addr(1), "Emma").   seen(addr(2), "cake").
%   observed(0, 1).   train_member(0, addr(0; 1; 2)).

%%% Addresses, of either corpus. They are opaque terms; labels are strings.

% root(Address): the empty address.
#defined root/1.
%! child(Parent, Label, Address): the address is its parent followed by this label.
#defined child/3.
% path(Address, Text): the labels joined by dots, "" for the root, "\." for a dot in a label.
#defined path/2.
% subtype(Label, Base): the label refines another, as "nsubj:pass" and "nmod_in" do.
#defined subtype/2.
% train_address(Address): it occurs in training.
#defined train_address/1.

%%% Words, as strings.

%! word(Word): it occurs in either corpus, if only as a primitive: a row with a bare word.
#defined word/1.
% category_count(Word, Category, Count): the training positions at which it has this category. For
%   a word to which training gives none, the test set's.
#defined category_count/3.
% listed(Word, Key, Value): an attribute from the corpus's features or from the lexicon.
#defined listed/3.

%%% Which words stand at which addresses.

%! seen(Address, Word): some training example has this word at this address.
#defined seen/2.
%! seen_count(Address, Word, Count): training has this word at this address so many times.
#defined seen_count/3.
% tested(Address, Word): some test example has this word at this address.
#defined tested/2.
% tested_count(Address, Word, Count): how often.
#defined tested_count/3.

%%% Templates, which are numbered. One may belong to both corpora.

% observed(Template, Count): this many training examples have the template.
#defined observed/2.
% test_template(Template): some test example has it.
#defined test_template/1.
% train_member(Template, Address): an observed template has this address.
#defined train_member/2.
% test_member(Template, Address): a test template has this address.
#defined test_member/2.
% repeats(Template, Address, Count): two or more of its positions share this address.
#defined repeats/3.

%%% Families, which are numbered: an address with the children that it has in some template.

% family(Family, Parent): the family's own address.
#defined family/2.
% family_child(Family, Address): one of its children.
#defined family_child/2.
% family_count(Family, Count): this many training examples have the family.
#defined family_count/2.
% test_family(Template, Family): a test template has it.
#defined test_family/2.

%%% Examples, each known by the line where it starts.

%! template(Line, Template): the test example's template.
#defined template/2.
%! position(Line, Address, Word): one of the test example's positions.
#defined position/3.
%! type(Line, Type): the test example's generalization type.
#defined type/2.
%! sentence(Line, Text): the test example's sentence.
#defined sentence/2.
% train_template(Line, Template): the training example's template.
#defined train_template/2.
%! train_position(Line, Address, Word): one of the training example's positions.
#defined train_position/3.
%! train_sentence(Line, Text): the training example's sentence.
#defined train_sentence/2.

%%% Sites, which are numbered: the places where a compound file can name a combination of words that
%%% training must have. There are three kinds.

%! under(Site, ParentWord, Address, Word): some example has this word at this address, below that word.
#defined under/4.
%! beside(Site, ParentWord, Address, Word, OtherAddress, OtherWord): some example has these two
%   children of one node. It holds in both orders.
#defined beside/6.
%! node(Node, Address, Word): one position of one example. Equal examples share their nodes.
#defined node/3.

%%% More about nodes.

%! head(Node, Parent): the node's parent.
#defined head/2.
%! top(Node, Root): the root of the node's example.
#defined top/2.
%! token(Node, Index): the place of the node's word in the sentence, from 0, if it has one.
#defined token/2.
%! gap(Node): it repeats one of its own ancestors, and so is a leaf.
#defined gap/1.
%! corefers(Node, Other): two positions of one shared node, or of one variable, in both orders.
#defined corefers/2.
%! has_node(Line, Node): one of the test example's nodes.
#defined has_node/2.
%! train_has_node(Line, Node): one of the training example's nodes.
#defined train_has_node/2.

%%% Who has each site. There are facts only for the kinds of site that some rule reads.

% seen_site(Site): some training example has it.
#defined seen_site/1.
% seen_site_count(Site, Count): how often.
#defined seen_site_count/2.
% tested_site(Site): some test example has it.
#defined tested_site/1.
% tested_site_count(Site, Count): how often.
#defined tested_site_count/2.
% site(Line, Site): one of the test example's sites.
#defined site/2.
% train_site(Line, Site): one of the training example's sites.
#defined train_site/2.

%%% Settings.

% min_support(Count): how often training must have each thing, as --min-support says.
#defined min_support/1.
