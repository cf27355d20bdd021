import pytest

from grader.cli import main


@pytest.fixture
def command(course, capsys, monkeypatch):
    """Runs `grade` in a folder, by default the course's. Gives the exit code and the output."""

    def run(*args, cwd=course.root):
        monkeypatch.chdir(cwd)
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        return stopped.value.code, "".join(capsys.readouterr())

    return run
