class NoSuchCoin(LookupError):
    pass


class Wallet:
    def __init__(self, coins: list[int]) -> None:
        raise NotImplementedError
