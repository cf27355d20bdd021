"""Random pairs and models for the properties."""

from hypothesis import strategies as st


def pairs_by(*authors):
    """Lists of pairs, each written by one of the given (model_a, model_b)."""
    row = st.tuples(
        st.sampled_from(authors),
        st.sampled_from(["Yes.", "In 2 days.", "Certainly."]),
        st.sampled_from(["No.", "In 9 days.", "Certainly not."]),
        st.sampled_from(["a", "b"]),
    )
    return st.lists(row, min_size=1, max_size=4).map(
        lambda rows: [
            {"question": f"Q{n}", "a": a, "b": b, "model_a": by[0], "model_b": by[1], "human": pick}
            for n, (by, a, b, pick) in enumerate(rows, start=1)
        ]
    )


heron_against_otter = pairs_by(("heron", "otter"), ("otter", "heron"))
unusable_pairs = pairs_by(("heron", "heron"), ("otter", "lynx"))

models = st.sampled_from(["heron", "ibis", "lynx", "otter"])
agreements = st.dictionaries(models, st.sampled_from([0.5, 0.7, 0.9]), min_size=1)
writers = st.lists(models, max_size=3, unique=True)
