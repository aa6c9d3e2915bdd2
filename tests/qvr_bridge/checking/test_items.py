import pytest

from qvr_bridge import IllFormedError, resolve
from qvr_bridge.checking.items import check_items

SOURCE = """
signature Spans[Label] {
    sorts { Item : object dim 4, Pos : data dim 4 }
    constructors { span : Pos, Pos, Label -> Item }
}
signature Cats { sorts { Cat : object dim 4 } constructors { S : -> Cat } }
encoder Code over Spans[Cat]
deduction G : A -> B { atoms { S } signature Spans encoder Code }
"""
S = ("atom", "S")


def test_items_of_any_sort_are_terms_of_the_signature_as_the_encoder_fills_it():
    check_items("G", [("span", 0, 1, S), S], resolve(SOURCE).deductions["G"].signature)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (("span", 0, S), r"span\(0, S\), which is no term of Spans\(Cat\): wrong arity"),
        (("span", 0, 1, ("atom", "NP")), r'wrong sort at span\[2\].* the word "NP"'),
        (("edge", 0, 1), "unknown operation"),
        (("atom", "NP"), 'G has the item "NP"'),
    ],
)
def test_an_item_that_is_no_term_is_named(item, message):
    with pytest.raises(IllFormedError, match=message):
        check_items("G", [("span", 0, 1, S), item], resolve(SOURCE).deductions["G"].signature)
