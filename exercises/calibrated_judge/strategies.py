"""Random rows for the properties."""

from hypothesis import strategies as st
from provided import ANSWERS, labelled

labelled_rows = st.dictionaries(
    st.sampled_from(list(ANSWERS)), st.sampled_from(["PASS", "FAIL"]), min_size=1, max_size=4
).map(labelled)
