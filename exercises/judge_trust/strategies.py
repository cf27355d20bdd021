"""Random pairs for the properties."""

from hypothesis import strategies as st

# About 4 in 10 pairs of these lengths are close. 5 with 6, and 10 with 12, are exactly at 1.2.
lengths = st.sampled_from([5, 6, 10, 11, 12, 13, 20])


def as_pairs(rows):
    # No question repeats and a never equals b, so each call to a judge belongs to one run.
    return [
        {"question": f"Q{number}", "a": "a" * length_a, "b": "b" * length_b, "human": human}
        for number, (length_a, length_b, human) in enumerate(rows, start=1)
    ]


labelled_pairs = st.lists(
    st.tuples(lengths, lengths, st.sampled_from(["a", "b"])), min_size=1, max_size=5
).map(as_pairs)
