class NoSuchCoin(LookupError):
    pass


class Wallet:
    def __init__(self, coins: list[int]) -> None:
        self._coins = list(coins)

    @property
    def balance(self) -> int:
        return sum(self._coins)

    def take(self, coin: int) -> None:
        if coin not in self._coins:
            raise NoSuchCoin(coin)
        self._coins.remove(coin)

    def __len__(self) -> int:
        return len(self._coins)
