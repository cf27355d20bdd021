"""Random tasks and replies for the properties."""

from hypothesis import strategies as st

phrases = st.lists(
    st.sampled_from(["30 days", "a receipt", "free, over $50", "{name}"]), max_size=3, unique=True
)
tasks = st.tuples(
    st.sampled_from(["How long do I have?", "Is it {free}?"]),
    st.sampled_from(["You have 30 days.", 'Bring "a receipt".\nThanks, {name}!']),
    phrases,
    phrases,
)

verdicts = st.fixed_dictionaries(
    {
        "verdict": st.sampled_from(["PASS", "FAIL"]),
        "reason": st.sampled_from(["Right.", "No PASS here.", 'Says "}".', "Has { and ```."]),
    }
)
wrappings = st.tuples(
    st.sampled_from(["", "```json\n", "PASS or FAIL? ", "On {answer}: ", "{ "]),
    st.sampled_from(["", "\n```", " Hope that helps :-}", ' {"confidence": 1}']),
)
