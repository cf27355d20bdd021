"""Random labels for the properties."""

from hypothesis import strategies as st


def ratings(*labels):
    """Two lists of equal length: the person's labels and the judge's."""
    label = st.sampled_from(labels)
    pairs = st.lists(st.tuples(label, label), min_size=1, max_size=8)
    return pairs.map(lambda items: ([h for h, _ in items], [j for _, j in items]))


two_labels = ratings("PASS", "FAIL")
three_labels = ratings("PASS", "FAIL", "UNSURE")


def rows_for(human):
    return [
        {"question": f"Q{number}", "answer": f"A{number}", "human": label}
        for number, label in enumerate(human)
    ]


def same(a, b, within=1e-9):
    """Equal but for rounding. None equals only None."""
    return a is b if a is None or b is None else abs(a - b) <= within
