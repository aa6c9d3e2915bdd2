% Words of one category are alike.

tau(Word, Category) :- attr(Word, "category", Category).
