% Every address is a class of its own.

sigma(Address, Address) :- address(Address).
