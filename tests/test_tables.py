"""Finding the table in a CSV file."""

import pytest

from grader.tables import CsvTable, find_tables, read_csv


def tables(*lines):
    def split(delimiter):
        return list(read_csv(lines, delimiter))

    return list(find_tables(split, lambda rows: "name" in rows[0]))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_header_is_found_under_a_title(delimiter):
    found = tables("Week 3", "", f"id{delimiter}name", f"1{delimiter}Ada")
    assert found == [CsvTable(delimiter, start=2, rows=[["id", "name"], ["1", "Ada"]])]


def test_only_the_first_ten_rows_can_be_the_header():
    assert tables(*["title"] * 9, "id,name")
    assert not tables(*["title"] * 10, "id,name")


def test_a_cell_can_be_longer_than_pythons_limit():
    essay = "x" * 200_000
    assert list(read_csv([f"1,{essay}"], ",")) == [["1", essay]]
