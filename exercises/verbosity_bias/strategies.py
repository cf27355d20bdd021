"""Random pairs and claims for the properties."""

from hypothesis import strategies as st


def as_pairs(lengths):
    return [
        {"question": f"Q{number}", "correct": "In 30 days.", "wrong": " ".join(["la"] * words)}
        for number, words in enumerate(lengths, start=1)
    ]


# Against those three words the judge rejects 4 words, goes by position at 8, and falls for 11.
longer = st.sampled_from([4, 8, 11])
tested_pairs = st.lists(longer, min_size=1, max_size=4).map(as_pairs)
untested_pairs = st.lists(st.integers(1, 3), min_size=1, max_size=2).map(as_pairs)

SUPPORTED = ["30 days", "$5"]
CONTRADICTED = ["90 days", "free"]
claims = st.lists(st.sampled_from([*SUPPORTED, *CONTRADICTED, "Thanks!"]), max_size=5)
