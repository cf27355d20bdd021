"""Whose file is whose, and which one is graded."""

import io
import os
import stat
import struct
import unicodedata
import zipfile

import pytest

from grader.classroom.lms.download import find_students
from grader.errors import UsageError
from grader.exercise import Exercise, Settings
from grader.submission import archives
from grader.submission.archives import open_download
from grader.submission.files import Unusable
from grader.submission.uploads import from_files

STUB = "def total(xs): ...\n"


def zipped(tree, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in tree.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def exercise_beside(path):
    exercise = Exercise(path.parent / "exercises/total", Settings("Total", files="data-1.csv"))
    exercise.folder.mkdir(parents=True, exist_ok=True)
    exercise.stub.write_text(STUB)
    return exercise


def taken(path):
    """For each student: the text to grade and the files beside it, or the reason for review."""
    found, exercise = {}, exercise_beside(path)
    with open_download(path) as listed:
        for student in find_students(listed, "total"):
            try:
                _, submission = from_files(exercise, student.files)
                text, others = submission.source.decode(), submission.files
                found[student.key] = (text, others) if others else text
            except Unusable as problem:
                found[student.key] = f"review: {problem}"
    return found


@pytest.fixture(params=["folder", "zip"])
def download(request, tmp_path):
    def make(tree):
        path = tmp_path / "download"
        if request.param == "zip":
            path.write_bytes(zipped(tree))
            return path
        for name, content in tree.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith("/"):
                (path / name).mkdir()
            else:
                (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


def students_of(path):
    with open_download(path) as listed:
        return {student.key: student for student in find_students(listed, "total")}


def test_in_a_flat_folder_the_stem_is_the_student_and_nobody_is_a_helper(download):
    names = ["ada", "ada (2)", "s-1", "s-2", "random", "total", "j.r.r", "ada_2026_01_final"]
    path = download({f"{name}.py": name for name in names} | {".DS_Store": ""})
    assert taken(path) == {name: name for name in names}
    assert students_of(path)["ada (2)"].notes == ["This may be another attempt by ada."]


def test_wrappers_and_clutter_are_looked_through(download):
    tree = {
        "week 1/all/ada/work/total (2).py": "A",
        "week 1/all/ada/work/.ipynb_checkpoints/total-checkpoint.ipynb": "old",
        "week 1/all/bob.zip": zipped({"hw/Total.PY": "B", "__MACOSX/hw/._total.py": "junk"}),
        "week 1/all/cy/answer.py": "C",
        "week 1/all/cy/venv/lib/site-packages/six.py": "junk",
        "__MACOSX/week 1/._all": "junk",
    }
    assert taken(download(tree)) == {"ada": "A", "bob": "B", "cy": "C"}


def test_a_lone_students_folder_is_no_wrapper(download):
    assert taken(download({"ada/total.py": "A"})) == {"ada": "A"}


def test_helpers_and_declared_files_get_their_names_back(download):
    tree = {
        "ada/total-1.py": "import util",
        "ada/util-1.py": "U",
        "ada/data-1.csv": "D",
        "ada/me.png": "",
    }
    assert taken(download(tree | {"bob.py": "B"}))["ada"] == (
        "import util",
        {"util.py": b"U", "data-1.csv": b"D"},
    )


def test_doubt_goes_to_a_person(download):
    tree = {
        "copies/total.py": "1",
        "copies/total (2).py": "2",
        "same/total.py": "1",
        "same/total-1.py": "1",
        "both.py": "1",
        "both.ipynb": "2",
        "stub/total.py": STUB,
        "stub/mine.py": "1",
        "helpers/total.py": "import util",
        "helpers/util-1.py": "1",
        "helpers/util-2.py": "2",
        "essay.pdf": "",
        "empty/": "",
        "broken.zip": "not a zip",
        "nested.zip": zipped({"inner.zip": zipped({"total.py": "1"})}),
        "bzip.zip": zipped({"total.py": "1"}, zipfile.ZIP_BZIP2),
    }
    found = taken(download(tree))
    assert found.pop("same") == "1"
    assert {key: reason.removeprefix("review: ") for key, reason in found.items()} == {
        "copies": "Several files could be the answer: total (2).py, total.py.",
        "both": "Several files could be the answer: both.ipynb, both.py.",
        "stub": "Several files could be the answer: mine.py, total.py.",
        "helpers": "Several files could be util.py: util-1.py, util-2.py.",
        "essay": "There is no .py or .ipynb file, only essay.pdf.",
        "empty": "There is no .py or .ipynb file.",
        "broken": "broken.zip is not a zip file, or is damaged.",
        "nested": "There is no .py or .ipynb file, only nested.zip/inner.zip.",
        "bzip": "bzip.zip/total.py can't be read: it is packed by a method other than Deflate.",
    }


def test_canvas(download):
    path = download(
        {
            "lovelaceada_LATE_4021_998877_total-1.py": "A",
            "núñezjosé_4022_998878_1_my work.py": "J",
            "de_la_cruz_late_4023_998879_hw.zip": zipped({"total.py": "D"}),
            "smithsam_4024_text.html": "",
            "smithsam_4025_12_total-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py": "import util",
            "smithsam_4025_13_util.py": "U",
            "LATE_anon_x7Kq2_998880_total.py": "X",
        }
    )
    assert taken(path) == {
        "lovelaceada_4021": "A",
        "núñezjosé_4022": "J",
        "de_la_cruz_4023": "D",
        "smithsam_4024": "review: There is no .py or .ipynb file, only text.html.",
        "smithsam_4025": ("import util", {"util.py": b"U"}),
        "anon_x7Kq2": "X",
    }
    late = {key: student.lms_id for key, student in students_of(path).items() if student.late}
    assert late == {"lovelaceada_4021": "4021", "de_la_cruz_4023": "4023", "anon_x7Kq2": ""}


def test_moodle(download):
    tree = {
        "Ada Lovelace_11_assignsubmission_file/total.py": "A",
        "Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html": "",
        unicodedata.normalize("NFD", "José Núñez_12_assignsubmission_file_/hw/total.py"): "J",
        "Bob Ray_13_assignsubmission_file_my_total.py": "B",
        "Default group_assignsubmission_file/total.py": "G",
    }
    assert taken(download(tree)) == {
        "Ada Lovelace_11": "A",
        "José Núñez_12": "J",
        "Bob Ray_13": "B",
        "Default group": "G",
    }


def test_blackboard_takes_the_latest_attempt_whole(download):
    ada, bob = "HW_1_a_smith_attempt_2026-03-0", "HW_1_b_smith_attempt_2026-03-0"
    receipt = "Name: Ada Smith (a_smith)\r\nFiles:\r\n\tOriginal filename: total.py\r\n\tFilename: "
    path = download(
        {
            f"{ada}1-10-00-00_total.py": "old",
            f"{ada}1-10-00-00_util.py": "old helper",
            f"{ada}2-09-30-00_c3a9.py": "import util, more",
            f"{ada}2-09-30-00_more.py": "M",
            f"{ada}2-09-30-00.txt": f"{receipt}{ada}2-09-30-00_c3a9.py\r\n",
            f"{bob}1-10-00-00_total.py": "old",
            f"{bob}2-10-00-00.txt": "",
        }
    )
    assert taken(path) == {
        "a_smith": ("import util, more", {"more.py": b"M"}),
        "b_smith": "review: There is no .py or .ipynb file.",
    }
    student = students_of(path)["a_smith"]
    assert (student.name, student.submitted) == ("Ada Smith", "2026-03-02 09:30:00")
    assert student.notes == ["This is the latest of 2 attempts."]


def test_names_in_utf8_without_the_flag(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"josXX.py": "J"}).replace(b"XX", "é".encode()))
    assert taken(tmp_path / "a.zip") == {"josé": "J"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and named pipes")
def test_paths_and_links_lead_nowhere(tmp_path):
    secret = tmp_path / "secret.py"
    secret.write_text("secret")
    link = zipfile.ZipInfo("total.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    folder = tmp_path / "class"
    folder.mkdir()
    (folder / "up.zip").write_bytes(
        zipped({"../../total.py": "import util", "..\\..\\util.py": "H"})
    )
    (folder / "zipped.zip").write_bytes(zipped({link: str(secret)}))
    (folder / "file.py").symlink_to(secret)
    (folder / "folder").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.py")
    exercise_beside(folder)
    before = sorted(tmp_path.rglob("*"))
    found = taken(folder)
    assert found.pop("up") == ("import util", {"util.py": b"H"})
    assert sorted(found) == ["file", "folder", "pipe", "zipped"]
    assert all("links and special files are not followed" in each for each in found.values())
    assert sorted(tmp_path.rglob("*")) == before


def test_one_students_limits_cost_nobody_else(download):
    liar = bytearray(zipped({"total.py": bytes(10**6)}))
    struct.pack_into("<I", liar, liar.index(b"PK\x01\x02") + 24, 10)  # the unpacked size
    locked = bytearray(zipped({"total.py": "1"}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    tree = {
        "big.zip": zipped({"total.py": bytes(50 * 10**6 + 1)}),
        "many.zip": zipped({f"{n}.py": "" for n in range(1001)}),
        "two/a.zip": zipped({f"{n}.py": "" for n in range(600)}),
        "two/b.zip": zipped({f"{n}.py": "" for n in range(600)}),
        "liar.zip": bytes(liar),
        "locked.zip": bytes(locked),
        "ada.py": "A",
    }
    assert taken(download(tree)) == {
        "big": "review: The files come to more than 50 MB.",
        "many": "review: many.zip holds more than 1,000 files.",
        "two": "review: There are more than 1,000 files.",
        "liar": "review: liar.zip/total.py can't be read: Bad CRC-32 for file 'total.py'.",
        "locked": "review: locked.zip/total.py can't be read: it has a password.",
        "ada": "A",
    }


def test_a_download_past_its_limits_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "class.zip"
    path.write_bytes(zipped({f"{n}.py": "" for n in range(3)}))
    monkeypatch.setattr(archives, "DOWNLOAD_FILES", 2)
    with pytest.raises(UsageError, match="holds more than 2 files"):
        taken(path)
    monkeypatch.setattr(archives, "DOWNLOAD_MB", 0)
    with pytest.raises(UsageError, match="is over 0 MB"):
        taken(path)
