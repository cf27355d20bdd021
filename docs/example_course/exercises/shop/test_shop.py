from unittest import mock

import pytest
from shop import prices
from shop.cart import total


def test_unknown_item():
    """An unknown item has no price"""
    with pytest.raises(KeyError):
        prices.price_of("pie")


def test_asks_for_prices():
    """total asks price_of"""
    with mock.patch("shop.prices.price_of", return_value=7):
        assert total({"pie": 1}) == 7
