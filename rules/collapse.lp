% From what a collapse file derives to two total maps, and what is wrong if they are not functions.
%
% A collapse file says what counts as the same. Its sigma puts addresses (paths of labels in a tree)
% into classes, and its tau puts words into kinds. Both are renamed, as below, and may leave things
% out.

% collapse_sigma(Address, Class): sigma as the collapse file derives it.
#defined collapse_sigma/2.
% collapse_tau(Word, Kind): tau as the collapse file derives it.
#defined collapse_tau/2.

% collapse_maps(Address): the collapse file gives it a class.
collapse_maps(Address) :- collapse_sigma(Address, Class).

%! sigma(Address, Class): the address's class. An address that the collapse omits stands for itself.
sigma(Address, Class)   :- collapse_sigma(Address, Class).
sigma(Address, Address) :- address(Address), not collapse_maps(Address).

%! tau(Word, Kind): the word's kind. A word that the collapse omits is word(Word).
tau(Word, Kind)       :- word(Word), collapse_tau(Word, Kind).
tau(Word, word(Word)) :- word(Word), not collapse_tau(Word, _).

% sigma_fault(Fault): the file's sigma is no function, or maps something that is no address.
sigma_fault(two_classes(Address, Class, Other)) :- collapse_sigma(Address, Class),
                                                   collapse_sigma(Address, Other), Class < Other.
sigma_fault(no_address(Term, Class))            :- collapse_sigma(Term, Class), not address(Term).

% tau_fault(Fault): its tau is no function, or maps something that is no word. Words are strings.
%   In clingo's order of terms, those are just the ones from "" up to the least tuple, (#inf,).
tau_fault(two_kinds(Word, Kind, Other)) :- tau(Word, Kind), tau(Word, Other), Kind < Other.
tau_fault(no_word(Term, Kind))          :- collapse_tau(Term, Kind), Term < "".
tau_fault(no_word(Term, Kind))          :- collapse_tau(Term, Kind), Term >= (#inf,).

% no_site(Term): a file derives compound(Term, _), a combination of words, for something that is no
%   site. A site is a numbered place in an example, such as a word with its parent.
no_site(Term) :- compound(Term, Compound), not seen_site(Term), not tested_site(Term).
