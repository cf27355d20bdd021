"""The kinds of check. `kinds` says what one is, and `registry` lists them."""
