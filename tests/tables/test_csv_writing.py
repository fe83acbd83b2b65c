import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oac.io.csv_writing import csv_line, escape, unescape


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\rx", "-"])
def test_formulas_become_text(text):
    assert escape(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "+1", "-1.5e3", "-0,5", "007", "it's", "'tis", "a=b", ""])
def test_harmless_cells_are_left_alone(text):
    assert escape(text) == unescape(text) == text


@given(st.lists(st.text("'=-+@1. \t\r\n\",;a"), min_size=2, max_size=4))
def test_cells_survive_the_round_trip(cells):
    [read] = csv.reader(io.StringIO(csv_line(cells), newline=""))
    assert [unescape(cell) for cell in read] == cells
