"""Writing notebooks for tests."""

import json
from textwrap import dedent


def markdown(text, **fields):
    return {"cell_type": "markdown", "metadata": {}, "source": text, **fields}


def code(text, *outputs, tags=()):
    return {
        "cell_type": "code",
        "metadata": {"tags": list(tags)},
        "source": dedent(text).strip("\n"),
        "outputs": list(outputs),
        "execution_count": 1 if outputs else None,
    }


def printed(text):
    return {"output_type": "stream", "name": "stdout", "text": text}


def notebook(*cells, **metadata):
    """A text stands for a code cell."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return json.dumps(document).encode()
