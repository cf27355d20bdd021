"""How often one person may ask."""

import threading
from collections import defaultdict, deque
from time import monotonic

from werkzeug.exceptions import TooManyRequests


class RateLimit:
    """A limit on how many of something each account may have in a minute."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what, self._lock = most, what, threading.Lock()
        self._times: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=most))

    def count(self, account: int) -> None:
        """Count one more, or raise TooManyRequests."""
        with self._lock:
            times, now = self._times[account], monotonic()
            if len(times) == self._most and (wait := int(times[0] + 61 - now)) > 0:
                said = f"The limit is {self._most} {self._what} a minute. Try again in {wait} s."
                raise TooManyRequests(said, retry_after=wait)
            times.append(now)
