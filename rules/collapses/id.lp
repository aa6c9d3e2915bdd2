% Every address is a class of its own.

% An address is a path of labels in a tree, and sigma gives it a class. Here no two addresses count
% as the same, so training must show each word at the very address where a test example has it.

sigma(Address, Address) :- address(Address).
