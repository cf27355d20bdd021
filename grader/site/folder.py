"""Writing a site into its folder, and never over anyone else's files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from grader.errors import UsageError
from grader.site.page import SELF_STUDY_NOTICE
from grader.storage import write_files

_LIST = ".grade-site.json"  # the files that the last build wrote


def check_folder(folder: Path) -> None:
    """Raise a UsageError unless the folder is new, empty or an earlier site.

    Dot files, such as a checkout's, don't count.
    """
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder.")
    others = sorted(path.name for path in folder.glob("[!.]*"))
    if others and not _listed(folder):
        raise UsageError(
            f"{folder} holds {others[0]}, and is not a site that grade wrote. Name a new folder."
        )


def refuse_site_without_answers(folder: Path) -> None:
    """Refuse to build a self-study site over an ordinary one, which a class may have been given."""
    if (earlier := _listed(folder)) and SELF_STUDY_NOTICE not in earlier:
        raise UsageError(
            f"{folder} is a site without the answers, and --self-study would publish them there, "
            "so nothing was changed. Name a new folder."
        )


def write_site(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the site, and remove what is left of the last build.

    Other files, such as a CNAME, stay.
    """
    check_folder(folder)
    earlier = _listed(folder)
    for name, content in files.items():
        if name not in earlier and os.path.lexists(folder / name) and content:
            raise UsageError(f"{folder / name} is not from grade, but the site needs its name.")
    _write_list({*earlier, *files}, folder)  # first, so that an interrupted build can be redone
    changed = {name: new for name, new in files.items() if not _holds(folder / name, new)}
    write_files(changed, folder)
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in earlier - files.keys():
            path.unlink()
    _write_list({*files}, folder)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _listed(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / _LIST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()


def _write_list(names: set[str], folder: Path) -> None:
    write_files({_LIST: json.dumps(sorted(names), indent=0).encode()}, folder)
