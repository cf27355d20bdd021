import pytest
from wallet import NoSuchCoin, Wallet


@pytest.mark.parametrize("coins, balance", [([], 0), ([5, 10, 5], 20)])
def test_balance(coins, balance):
    """The balance is the sum of the coins"""
    assert Wallet(coins).balance == balance


@pytest.mark.points(2, hint="Look for the coin before you remove it.")
def test_missing_coin():
    """A coin that isn't there can't be taken"""
    with pytest.raises(NoSuchCoin) as caught:
        Wallet([5]).take(10)
    assert caught.value.args == (10,)
