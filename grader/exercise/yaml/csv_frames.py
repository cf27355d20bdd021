"""Reading the CSV file that a `!frame` names, as `pandas.read_csv` would, or saying why not."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from grader.values.arrays import pd
from grader.values.arrays.written import Miswritten
from grader.values.wire import MAX_WEIGHT

_OPTIONS = {"skipinitialspace": True, "index_col": False, "low_memory": False}


def read_frame(name: str, folders: Sequence[Path], texts: Collection[Any]) -> Any:
    """Read a CSV file from the first folder that has it.

    The columns in `texts` stay text, even where they look like numbers.
    """
    path = _find(name, folders)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            header = pd.read_csv(path, header=None, nrows=1, dtype=str, na_filter=False, **_OPTIONS)
            _check_header(name, list(header.iloc[0]))
            dtypes = dict.fromkeys(texts, str)
            return pd.read_csv(path, dtype=dtypes, **_OPTIONS)
    except UnicodeDecodeError:
        raise Miswritten(f"{name} is not UTF-8 text. Save it as CSV UTF-8") from None
    except pd.errors.ParserWarning:
        raise Miswritten(f"{name} has more cells in a row than names. Name each column") from None
    except ValueError as error:
        raise Miswritten(f"{name} can't be read as CSV: {str(error).strip().rstrip('.')}") from None


def _find(name: str, folders: Sequence[Path]) -> Path:
    parts = PurePosixPath(name).parts
    # A dot file would be left out of a release.
    if not name.lower().endswith(".csv") or "\\" in name or any(p[0] in "./" for p in parts):
        raise Miswritten(f"`{name}` is not a path such as sales.csv, from the folder of cases.yaml")
    path = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if path is None:
        raise Miswritten(f"there is no file `{name}`. Put it beside cases.yaml")
    if path.stat().st_size > MAX_WEIGHT:
        raise Miswritten(f"{name} is over {MAX_WEIGHT >> 20} MB. List it under `data` instead")
    return path


def _check_header(name: str, labels: list[str]) -> None:
    if len(labels) == 1 and any(sign in labels[0] for sign in ";\t"):
        raise Miswritten(f"{name} is not separated by commas. Save it with them")
    if "" in labels:
        raise Miswritten(f"a column of {name} has no name. Name it, or save with `index=False`")
    if len(set(labels)) < len(labels):
        raise Miswritten(f"two columns of {name} have one name. Rename one")
