from contextlib import ExitStack

import pytest
from support.serving import serving_apart, serving_here


@pytest.fixture(autouse=True)
def _no_remembered_link(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADE_DATA", str(tmp_path / "student's data"))


@pytest.fixture
def serve(room):
    """Starts the server in this process, with these lines of serve.yaml."""
    with ExitStack() as stack:
        yield lambda *args, **how: stack.enter_context(serving_here(room, *args, **how))


@pytest.fixture
def serve_apart(room):
    with ExitStack() as stack:
        yield lambda *args, **how: stack.enter_context(serving_apart(room, *args, **how))
