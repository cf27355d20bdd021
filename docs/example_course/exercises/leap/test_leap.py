from leap import is_leap


def test_an_ordinary_year():
    assert not is_leap(2023)
