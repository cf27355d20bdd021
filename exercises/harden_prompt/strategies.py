"""Random cases for the properties."""

from hypothesis import strategies as st

ANSWERS = ["30 days.", "It is not 30 days.", "About a month.", "Ask support.", "You have 90 days."]

case = st.fixed_dictionaries(
    {"answer": st.sampled_from(ANSWERS), "human": st.sampled_from(["PASS", "FAIL"])}
)
tuning_cases = st.lists(case, min_size=1, max_size=5)
five_cases = st.lists(case, min_size=5, max_size=5)
version_lists = st.lists(
    st.sampled_from(["v1", "v2", "v3", "v4", "v5"]), min_size=2, max_size=3, unique=True
)
