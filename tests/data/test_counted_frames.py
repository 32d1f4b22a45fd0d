import pandas as pd
import pytest

import fuzzydsl

MODEL = "set Case, Product\nparam profit[Case, Product]: real\nshow profit"


@pytest.mark.parametrize("headers", [["product 0", "product 1"], ["oak_chair", "oak_table"]])
def test_headers_of_two_words_stay_whole_where_the_rows_count_the_other_set(headers):
    profit = fuzzydsl.parse(MODEL).solve(profit=pd.DataFrame([[1.5, 2.5], [3.5, 4.5]], columns=headers))["profit"]
    assert profit.to_dict() == {(1, headers[0]): 1.5, (1, headers[1]): 2.5, (2, headers[0]): 3.5, (2, headers[1]): 4.5}
