"""The private parts of Hypothesis and pytest that the adapters use. If one has moved, mend the
adapter."""

import pkgutil

import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "name",
    [
        "hypothesis.control:BuildContext",
        "hypothesis.internal.conjecture.data:ConjectureData.for_choices",
        "hypothesis.internal.conjecture.providers:_get_local_constants",
        "hypothesis.internal.conjecture.providers:_local_constants",
        "hypothesis.internal.conjecture.providers:CONSTANTS_CACHE.cache",
        "_pytest.assertion.rewrite:_read_pyc",
        "_pytest.config:get_config",
        "_pytest.config:ConftestImportFailure",
        "_pytest.config:Config._do_configure",
        "_pytest.config:PytestPluginManager._importconftest",
        "_pytest.runner:runtestprotocol",
    ],
)
def test_a_private_name_is_where_it_was(name):
    assert pkgutil.resolve_name(name) is not None


def test_a_given_test_holds_its_parts_where_it_did():
    test = given(n=st.none())(lambda n: None)
    assert list(test.hypothesis._given_kwargs) == ["n"]
    assert test._hypothesis_internal_use_seed is None
    assert test._hypothesis_internal_use_settings.max_examples == 100
