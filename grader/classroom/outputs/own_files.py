"""Writing into a folder that is also the instructor's. Only what grade wrote is ever destroyed."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from grader.classroom.marking.marks import MARKS_FILE
from grader.storage import digest, write_whole
from grader.text import first_few

Content = bytes | Iterable[bytes]

_RECORD_FILE = ".written"
_BEFORE_UPGRADE = "before-upgrade"


class OwnFiles:
    """The files that grade wrote in a folder, known by their hashes.

    A hash is recorded before its file is put in place, so a crash makes no file look edited.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._record = folder, folder / _RECORD_FILE
        self._is_new = not self._record.exists()
        self._hashes: dict[str, list[str]] = defaultdict(list)  # by the hash of a file's name
        self._settled: set[str] = set()  # the names whose last hash is known to be in place
        self._kept_aside: list[str] = []
        self._notes: list[str] = []
        for line in [] if self._is_new else self._record.read_text("ascii", "replace").splitlines():
            key, _, content_hash = line.partition(" ")
            self._hashes[key].append(content_hash)
        self._record.touch()

    def upgrade(self, names: Iterable[str]) -> None:
        """Take over the files of a version that kept no hashes. Any may be edited, so copy them."""
        present = [name for name in names if self._is_new and (self._folder / name).is_file()]
        if not present:
            return
        copies = _unused(self._folder / _BEFORE_UPGRADE, "")
        for name in present:
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._folder / name, copies / name)
            self.adopt(name)
        self._notes.append(
            f"The files that an earlier version wrote are copied to {copies.name}/, in case you "
            "changed any. You can delete it."
        )

    def adopt(self, name: str) -> None:
        """Count a file, as it is now, as one that grade wrote."""
        self._note(name, _hash((self._folder / name).read_bytes()))

    def write(self, name: str, content: Content) -> None:
        """Write a file. What is there is renamed first, unless grade wrote it."""
        path = self._folder / name
        present = path.read_bytes() if path.is_file() else None
        if present == content:
            self.adopt(name)
        else:
            pieces = [content] if isinstance(content, bytes) else content
            is_ours = present is None or _hash(present) in self._hashes[digest(name)]
            write_whole(path, self._recording(name, pieces, is_ours))
        self._settled.add(digest(name))

    def remove(self, name: str) -> None:
        """Remove a file that is out of date. One that grade never wrote is left where it is."""
        path, hashes = self._folder / name, self._hashes.get(digest(name))
        if hashes and path.is_file():
            if _hash(path.read_bytes()) in hashes:
                path.unlink()
            else:
                self._keep_aside(name)
        self._hashes.pop(digest(name), None)

    def tidy(self) -> None:
        """Forget the hashes of what has been replaced or removed."""
        lines = [
            f"\n{key} {content_hash}"
            for key, hashes in self._hashes.items()
            for content_hash in (hashes[-1:] if key in self._settled else hashes)
        ]
        write_whole(self._record, "".join(lines).lstrip().encode())

    def take_notes(self) -> list[str]:
        """Return what to tell the instructor of the files that were kept since the last call."""
        notes, self._notes = self._notes, []
        if self._kept_aside:
            names = first_few(self._kept_aside, 4)
            notes.append(
                f"Files that you edited or put there are kept as {names}. Edits there change no "
                f"grade: put points and comments in the exercise's {MARKS_FILE}."
            )
            self._kept_aside = []
        return notes

    def _recording(self, name: str, pieces: Iterable[bytes], is_ours: bool) -> Iterator[bytes]:
        """Yield a new file's pieces. Once all are written, record it and clear its place."""
        hasher = hashlib.sha256()
        for piece in pieces:
            hasher.update(piece)
            yield piece
        self._note(name, hasher.hexdigest())
        if not is_ours:
            self._keep_aside(name)

    def _note(self, name: str, content_hash: str) -> None:
        hashes = self._hashes[digest(name)]
        if hashes[-1:] != [content_hash]:
            hashes.append(content_hash)
            with self._record.open("a", encoding="ascii") as record:
                record.write(f"\n{digest(name)} {content_hash}")

    def _keep_aside(self, name: str) -> None:
        path = self._folder / name
        aside = _unused(path.with_suffix(".edited"), path.suffix)
        path.rename(aside)
        self._kept_aside.append(aside.relative_to(self._folder).as_posix())


def _unused(start: Path, ending: str) -> Path:
    """Return the first path of START.END, START-2.END and so on that nothing has."""
    paths = (Path(f"{start}-{n}{ending}" if n > 1 else f"{start}{ending}") for n in count(1))
    return next(path for path in paths if not path.exists())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
