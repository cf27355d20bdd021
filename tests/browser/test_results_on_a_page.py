"""What a learner sees of a grading. The tests share one page, since Python is slow to start."""

import json
import sys

import nbformat
import pytest
from playwright.sync_api import expect
from support.site import (
    CELLS,
    KEEPS_STORAGE,
    MARKUP,
    PATIENCE_MS,
    RIGHT,
    WITHOUT_GRADER,
    downloaded,
    notebook,
    press,
    shown,
    upload,
    wait_for,
    write,
)

from grader import grade

ENDLESS = "def total(xs):\n    while True: pass\n"


@pytest.fixture(scope="module")
def tab(browser, host):
    with browser.new_context(service_workers="block") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(KEEPS_STORAGE)
        page = context.new_page()
        page.goto(f"{host}varied/")
        yield page


@pytest.fixture
def page(tab):
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.evaluate("localStorage.clear()")
    yield tab
    assert faults == []


def go(page, title):
    page.keyboard.press("Escape")  # closes any dialog
    press(page, "Contents", "link")
    press(page, title, "link")
    expect(page.locator("h1")).to_have_text(title)


def graded(page, headline):
    press(page, "Grade")
    wait_for(page, "#headline", headline)


def test_the_learner_marks_their_writing_and_finishes(page):
    go(page, "Essay")
    press(page, "why.md", "tab")
    write(page, MARKUP)
    graded(page, "0 of 2")
    assert "model's reason" not in page.inner_text("main")
    press(page, "essay.py", "tab")
    write(page, RIGHT)
    graded(page, "Now mark your writing")
    assert "a person" not in page.inner_text("#results")
    for text in (MARKUP, "The model's reason.", "It says why."):
        wait_for(page, "#self-marks", text)
    press(page, "Not yet")
    wait_for(page, "#report", "Score 1/5")
    press(page, "Mine meets it")
    wait_for(page, "#report", "Score 5/5")
    press(page, "Contents", "link")
    wait_for(page, "#overall", "1 of 4 exercises passed")

    go(page, "Essay")
    press(page, "why.md", "tab")
    write(page, "Other words.")
    graded(page, "Now mark your writing")


def test_a_result_is_there_on_coming_back(page, host):
    go(page, "Total")
    page.evaluate("document.querySelector('#grade').click(); location.hash = '#/'")  # untouched
    wait_for(page, "[data-exercise=total]", "0 of 5 checks passed")
    with page.context.new_page() as later:
        later.add_init_script(WITHOUT_GRADER)
        later.goto(f"{host}varied/#/exercise/total")
        wait_for(later, "#report", "total([1, 1])")
        expect(later.locator("#stale")).to_be_hidden()
        write(later, RIGHT)
        later.reload()
        wait_for(later, "#stale:visible", "Your work has changed")


def test_the_clue_comes_first_and_the_rest_is_folded(page):
    go(page, "Total")
    write(page, "def total(xs):\n    for n in range(400): print(n)\n    return str(sum(xs))\n")
    graded(page, "0 of 5")
    assert page.locator("#report dt:visible").first.inner_text() == "clue"
    assert page.locator("#report .card:visible").count() == 1
    assert len(page.inner_text("#report").splitlines()) < 40
    page.get_by_text("4 more failures").click()
    assert page.locator("#report .card:visible").count() == 5
    page.get_by_text("400 lines").first.click()
    expect(page.get_by_text("398\n399").first).to_be_visible()


def test_an_endless_loop_is_stopped_or_replaced(page):
    """The exercise's limit would hold it for minutes."""
    go(page, "Total")
    write(page, ENDLESS)
    graded(page, "Running 5 checks")
    press(page, "Stop grading")
    wait_for(page, "#report", "It was stopped")
    expect(page.locator("#stop")).to_be_hidden()
    graded(page, "Running 5 checks")
    write(page, RIGHT)
    page.keyboard.press("Control+Enter")
    wait_for(page, "#headline", "Passed")


def test_a_timeout_is_explained_and_gives_no_score(page):
    go(page, "Essay")
    write(page, ENDLESS)
    graded(page, "No score: your code ran out of time")
    said = page.inner_text("#report")
    assert "total([1, 2, 3])" in said and "may pass in a terminal" in said and "0/1" not in said


def test_a_quiz_speaks_of_points_and_questions(page):
    go(page, "Three")
    page.check("[name=q1][value=b]")
    graded(page, "1 of 3 points. You need 2")
    said = page.inner_text("#results")
    assert "ANSWERS" not in said and "check" not in said.lower().replace("\ncheck\t", "")
    assert page.locator("#strip span").count() == 3
    page.check("[name=q3][value=b]")
    graded(page, "Passed, with 2 of 3 points")
    go(page, "Three")
    wait_for(page, "[data-number='3'] .outcome", "b is right")


def test_a_notebook_is_run_graded_and_downloaded_as_one(page, root, tmp_path):
    go(page, "Mean")
    graded(page, "0 of 1")
    assert "not answered yet" in page.inner_text("#report")
    assert not any(answer in page.inner_html("#report") for answer in ("5.0", "15 / 3"))
    press(page, "Run")
    wait_for(page, "#output pre", "Out, cell 2:\n[2, 4]")

    press(page, "Your files")
    assert downloaded(page, "Download xs.csv") == ("xs.csv", "2,4,9\n")
    stub = shown(page)
    upload(page, "mean.ipynb", notebook(*CELLS).encode())
    wait_for(page, "dialog", "Uploaded mean.ipynb")
    assert shown(page) == stub
    for content, cause in ((b"{", "as a notebook"), (notebook("1\n# %%\n2").encode(), "Cell 1")):
        upload(page, "mean.ipynb", content)
        wait_for(page, "dialog", cause)
    cells = [*CELLS[:3], "1 / 0", "mean = sum(xs) / size  # é"]
    upload(page, "mean (1).ipynb", notebook(*cells).encode())
    wait_for(page, ".cm-content", "size  # é")
    name, content = downloaded(page, "Download mean.ipynb")
    nbformat.validate(json.loads(content))
    assert [cell.source for cell in nbformat.reads(content, 4).cells] == cells
    (tmp_path / name).write_text(content)
    assert grade(root / "varied/exercises/mean", tmp_path / name).passed
    press(page, "Close")
    graded(page, "Passed")
    wait_for(page, "#report", "cell 4, line 1")
    wait_for(page, ".cm-lineNumbers", "cell 4")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the course's Python has it")
def test_a_function_that_the_courses_python_lacks_is_pointed_out(page):
    go(page, "Mean")
    write(page, "# %%\nimport math\n# %%\nmean = math.sumprod([2.5], [2])\n")
    graded(page, "Passed")
    wait_for(page, "#report", "Mend cell 2, line 1 of mean.ipynb")
    wait_for(page, "#report", "math.sumprod")


def test_code_under_a_text_cell_is_code(page):
    go(page, "Mean")
    write(page, "# %% [markdown]\n# Set it.\nmean = 5.0\n")
    graded(page, "Passed")
