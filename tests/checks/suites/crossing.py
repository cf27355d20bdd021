"""A suite that uses everything that must cross the boundary. test_suites.py grades with it."""

import copy
import dataclasses
import importlib
import inspect
import io
import random
import sys
import unittest
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import islice
from unittest import mock

import pytest
import total
from hypothesis import given
from hypothesis import strategies as st
from total import LIMIT, Colour, Level, Money, Overdrawn, Point, Shelf, same

FIVE = Money(5)


@pytest.fixture(scope="module")
def purse():
    return Money(100)


def test_constants_and_docstrings():
    assert (LIMIT, Money.currency, Money.__doc__) == (3, "EUR", "An amount in cents.")
    assert not hasattr(total, "absent")


def test_values():
    moment = datetime(2026, 1, 2, 3, tzinfo=timezone(timedelta(hours=1)))
    values = [(1,), {2}, b"\xff", date(2026, 1, 2), moment, Decimal("1.10"), Fraction(1, 3), 2j]
    assert repr([same(value) for value in values]) == repr(values)
    assert same(0.1 + 0.2) == pytest.approx(0.3)
    assert total.tally("aab").most_common(1) == [("a", 2)]


def test_attributes():
    money = Money.zero()
    money.cents = 250
    assert isinstance(money, Money) and type(money) is Money
    assert (money.euros, str(money), repr(money)) == (2.5, "2.50", "Money(250)")
    with pytest.raises(AttributeError):
        money.euros = 1


def test_operators():
    assert Money(1) + Money(2) == 3 * Money(1) != Money(4)
    assert sorted([Money(2), Money(1)]) == [Money(1), Money(2)]
    assert len({Money(1), Money(1)}) == 1
    assert same(FIVE) is FIVE


@pytest.mark.parametrize("price", [FIVE, Money(7)])
def test_each_test_starts_afresh(purse, price):
    assert total.calls == []
    same(1)
    purse.spend(price)
    assert purse.cents == 100 - price.cents


def test_the_students_exceptions():
    with pytest.raises(Overdrawn, match="4 short") as caught:
        Money(1).spend(FIVE)
    assert isinstance(caught.value, ValueError)
    assert (caught.value.args, caught.value.short) == (("4 short",), 4)


def test_containers_and_with():
    data_files = Shelf([1, 2])
    data_files.append(3)
    data_files[0] = 9
    assert (len(data_files), list(data_files), data_files[1:], 2 in data_files) == (
        3,
        [9, 2, 3],
        [2, 3],
        True,
    )
    with data_files as opened:
        assert opened.is_open
        raise KeyError
    assert not data_files.is_open


def test_objects_of_unnamed_classes():
    assert total.chain().rest.value == 2
    assert total.adder(2)(3) == 5


def test_generators_are_lazy():
    numbers = total.naturals()
    assert inspect.isgenerator(numbers)
    assert list(islice(numbers, 3)) == total.calls == [1, 2, 3]


def test_enums():
    assert same(Colour.RED) is Colour("r") is Colour["RED"]
    assert [(colour.name, colour.value) for colour in Colour] == [("RED", "r"), ("BLUE", "b")]
    assert Level.HIGH == 2 and Level.HIGH.name == "HIGH" and Level.LOW < Level.HIGH


def test_the_tests_own_enum():
    class Side(Enum):
        LEFT = 1

    assert same(Side.LEFT) is Side.LEFT


def test_named_tuples():
    assert Point(1, 2) == (1, 2) and same(Point(1, 2)).y == 2


def test_callbacks():
    assert total.apply(lambda a, b: total.same(a) + b, 1, b=2) == 3
    assert total.apply(int, "7") == 7
    assert total.apply(list, (n for n in [1, 2])) == [1, 2]
    spy = mock.Mock(return_value=1)
    assert total.apply(spy, "x") == 1
    spy.assert_called_once_with("x")


def test_an_exception_from_a_callback_comes_back_as_itself():
    class Mine(KeyError):
        pass

    def fail():
        raise Mine("x")

    with pytest.raises(Mine):
        total.apply(fail)


def test_the_tests_own_objects():
    class Resource:
        name, uses, closed = "r", 0, False

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.closed = True

        def read(self):
            return [1]

    resource = Resource()
    assert total.use(resource) == ([1], "r")
    assert (resource.uses, resource.closed) == (1, True)


def test_changes_to_arguments():
    late, early, log = [2], [1], []
    rows = [late, early]
    assert total.sort_rows(rows, extra={"rows": log}) is rows
    assert (rows, late, log) == ([[1], [2]], [2], [2]) and rows[0] is early


def test_prints_and_typed_input(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("you\n"))
    total.greet()
    assert capsys.readouterr() == ("Name? Hello, you\n", "done\n")


def test_patched_input():
    with (
        mock.patch("builtins.input", return_value="x"),
        mock.patch("sys.stdout", io.StringIO()) as out,
    ):
        total.greet()
    assert out.getvalue() == "Hello, x\n"


def test_paths(tmp_path):
    (tmp_path / "a.txt").write_text("hi")
    assert total.shout(tmp_path / "a.txt").read_text() == "HI"


def test_a_changed_folder(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("hi")
    monkeypatch.chdir(tmp_path)
    assert total.first_line("a.txt") == "hi"


def test_patched_libraries(monkeypatch):
    monkeypatch.setenv("DICE", "loaded")
    with mock.patch("random.randint", return_value=7):
        assert total.roll() == (7, "loaded")
    assert total.roll()[0] < 7


@mock.patch("total.open", create=True, side_effect=lambda name: io.StringIO(f"{name}\nrest"))
def test_patches_inside_the_module(opened):
    assert total.first_line("a") == "a\n"
    with mock.patch("total.random.randint", return_value=8):
        assert total.roll()[0] == 8


def test_mocks():
    client = mock.MagicMock()
    connection = client.connect.return_value.__enter__.return_value
    connection.fetch.return_value, connection.rows.__iter__.return_value = "row", [1, 2]
    assert total.ask(client) == ("row", [1, 2]) and client.retries == 2
    connection.fetch.assert_called_once_with(limit=1)
    with mock.patch("builtins.open", mock.mock_open(read_data="a\nb")):
        assert total.first_line("nowhere") == "a\n"


def test_a_mock_around_the_tests_own_object():
    class Jammed(Exception):
        pass

    class Printer:
        uses = 0

        def read(self):
            raise Jammed

    printer = mock.MagicMock(wraps=Printer(), uses=0)
    printer.__enter__.return_value = printer
    with pytest.raises(Jammed) as caught:
        total.use(printer)
    printer.__exit__.assert_called_once_with(Jammed, caught.value, mock.ANY)


def test_a_double_in_place_of_super():
    class Page(io.BytesIO):
        pass

    class Super:
        made = 0

        def __init__(self):
            self.made += 1

        def __call__(self):
            callers = [frame.function for frame in inspect.stack(0) if "total.py" in frame.filename]
            return self if "__init__" in callers else page

    page = Page(b"a\nb")
    with mock.patch("total.super", Super(), create=True) as double:
        assert (total.Loud().readline(), double.made) == (b"A\n", 2)


def test_arguments_that_an_object_keeps():
    entries, out = [], io.StringIO()
    diary = total.Diary(entries, out)
    diary.add("a")
    entries.append("b")
    diary.add("c")
    assert (entries, out.getvalue()) == (["a", "b", "c"], "1\n3\n")


def test_changes_to_attributes():
    total.calls.append(Money(1))
    total.calls.append(2)
    assert total.calls == [Money(1), 2]
    importlib.reload(total)
    assert total.calls == []


def test_introspection():
    assert inspect.isfunction(total.scale)
    assert str(inspect.signature(total.scale)) == "(value: int, by=2, *, offset=0) -> float"
    assert vars(FIVE) == {"cents": 5} and "spend" in dir(Money)
    assert dataclasses.asdict(total.chain()) == {"value": 1, "rest": {"value": 2, "rest": None}}
    assert isinstance(total.Squares(), Mapping) and not isinstance(total.Squares(), Sequence)


def test_copies():
    chain = total.chain()
    assert copy.copy(chain).rest is chain.rest is not copy.deepcopy(chain).rest
    assert copy.deepcopy(FIVE) == FIVE


def test_dict_views():
    assert total.pairs({"a": 1}) == {("a", 1)}
    assert total.apply(sum, {"a": 1, "b": 2}.values()) == 3


def test_seeds():
    random.seed(7)
    rolls = [total.roll()[0] for _ in range(9)]
    random.seed(7)
    assert rolls == [total.roll()[0] for _ in rolls] == [random.randint(1, 6) for _ in rolls]


def test_logs_and_warnings(caplog):
    with pytest.warns(DeprecationWarning, match="old"):
        total.complain()
    assert caplog.record_tuples == [("shop", 30, "1 left")]


def test_settings_in_sys(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["total", "-v"])
    sys.setrecursionlimit(2000)
    assert (total.arguments(), total.depth(1500)) == (["-v"], 1500)


@given(st.integers())
def test_hypothesis(number):
    assert same(number) == number


class TestPlainClass:
    def test_method(self):
        assert same(None) is None


class UnittestStyle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.purse = Money(10)

    def test_one(self):
        self.purse.spend(FIVE)
        self.assertEqual(self.purse, FIVE)

    def test_two(self):
        self.assertEqual(self.purse, Money(10))
        self.assertAlmostEqual(self.purse.euros, 0.1)

    def test_built_in_exceptions(self):
        with self.assertRaises(ValueError) as caught:
            total.fail("no")
        self.assertEqual((type(caught.exception), caught.exception.args), (ValueError, ("no", 2)))

    def test_subtests(self):
        for number in range(3):
            with self.subTest(number=number):
                self.assertCountEqual(same([number, 9]), [9, number])
