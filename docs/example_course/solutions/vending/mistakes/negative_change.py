"""Change is what was paid beyond the price. Check the order of your subtraction."""

import sys
from pathlib import Path

if len(sys.argv) != 2:
    sys.exit(2)

price, paid = int(sys.argv[1]), 0
while paid < price:
    print("Due:", price - paid)
    coin = input("Coin: ")
    if coin in ("5", "10", "25"):
        paid += int(coin)

print("Change:", price - paid)
Path("receipt.txt").write_text(f"paid {paid}\n")
