from leap import is_leap


def test_most_centuries():
    assert not is_leap(1900)


def test_every_fourth_century():
    assert is_leap(2000)
