import unittest

from wallet import Wallet


class Taking(unittest.TestCase):
    def test_one_of_two(self):
        """Only one of two equal coins is taken"""
        wallet = Wallet([5, 10, 5])
        wallet.take(5)
        self.assertEqual((len(wallet), wallet.balance), (2, 15))

    def test_own_copy(self):
        """The wallet keeps its own copy of the list"""
        coins = [5, 10]
        Wallet(coins).take(5)
        self.assertEqual(coins, [5, 10])
