"""Code that draws at random without a seed gives the same report in every grading."""

import pytest

DRAWS = """
    import os, random, secrets, sqlite3, tempfile, time, uuid
    from random import seed

    def reseeded(*given):
        seed(*given)
        return random.random()

    def draws():
        return [
            random.Random().random(), random.SystemRandom().random(), reseeded(), reseeded(None),
            reseeded(time.time()), reseeded(time.time_ns()), secrets.token_hex(4),
            secrets.randbelow(10**9), os.urandom(4).hex(), uuid.uuid4().hex[:8],
            os.path.basename(tempfile.mkdtemp()),
            sqlite3.connect(":memory:").execute("select random()").fetchone()[0],
        ]

    def total(xs):
        return " ".join(str(each)[-6:] for each in draws())
"""
LAUNCHERS = ["fork", "subprocess", pytest.param("wasm", marks=pytest.mark.slow)]


@pytest.mark.own_sandbox
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_every_launcher_draws_the_same(course, monkeypatch, launcher):
    course.only("- {name: Draws, input: {xs: []}, expect: ''}")
    first = course.grade(DRAWS).checks[0].detail.actual
    if launcher != "fork":
        monkeypatch.setenv("GRADE_LAUNCHER", launcher)
    assert course.grade(DRAWS).checks[0].detail.actual == first
    assert len(set(str(first).split())) == 12


@pytest.mark.parametrize("launcher", ["fork", pytest.param("wasm", marks=pytest.mark.slow)])
def test_seeds_and_sizes_mean_what_they_do_in_plain_python(course, monkeypatch, launcher):
    monkeypatch.setenv("GRADE_LAUNCHER", launcher)
    source = """
import os, random, time
def total(xs):
    now = time.time()
    alike = random.Random(now).random() == random.Random(now).random()
    seeds = 0, 7, "text", 10**400, 0.1, -1.0, -2.5, 3.0, 1e300, float("inf")
    given = [random.Random(seed).randrange(10**6) for seed in seeds]
    return [alike, random.Random().random() == random.Random().random(), len(os.urandom(5)), *given]
"""
    exec(source, plain := {})
    course.only(f"- {{name: Seeds, input: {{xs: []}}, expect: {plain['total']([])}}}")
    assert course.verdicts(source) == ["passed"]


@pytest.mark.own_sandbox
@pytest.mark.slow
def test_checks_and_programs_draw_the_same_each_time_but_not_as_each_other(course, monkeypatch):
    course.only()
    course.visible(
        "properties.py",
        '''
        import uuid
        def test_ids(program):
            """Ids"""
            ids = [str(uuid.uuid4()), program().prints.strip(), program().prints.strip()]
            assert False, f"{len(set(ids))} differ: {ids}"
        ''',
    )
    source = "import uuid\nif __name__ == '__main__': print(uuid.uuid4())\ndef total(xs): ..."
    first = course.grade(source).checks[0].message
    monkeypatch.setenv("GRADE_LAUNCHER", "subprocess")
    assert "3 differ" in first and course.grade(source).checks[0].message == first
