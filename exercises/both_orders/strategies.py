"""Random pairs for the properties."""

from hypothesis import strategies as st

# The judge looks for numbers, so half of these have one. An a is never the same as a b.
pair = st.fixed_dictionaries(
    {
        "question": st.sampled_from(["When?", "How soon?"]),
        "a": st.sampled_from(["Today.", "In 2 days."]),
        "b": st.sampled_from(["Later.", "In 9 days."]),
    }
)
pairs = st.lists(pair, min_size=1, max_size=5)
slots = st.sampled_from(["first", "second"])
