"""Figures without a screen, and what a check sees of them."""

import pytest
from cells import markdown, notebook

from grader.sandbox.fonts import FontCache

pytest.importorskip("matplotlib")
pytest.importorskip("pandas")

CELLS = [
    "%matplotlib inline\nimport matplotlib, pandas as pd\nmatplotlib.use('TkAgg')",
    "df = pd.DataFrame({'n': [3, 1]}, index=['a', 'b'])\ndf.n.plot.barh(title='Counts')",
    markdown("<!-- BEGIN QUESTION trend -->"),
    """
    import matplotlib.pyplot as plt
    for slope in (1, 2):
        plt.gca().plot(['x', 'y'], [0, slope], label='fit')
        plt.legend(); plt.ylabel('kappa'); plt.show()
    """,
    markdown("<!-- END QUESTION -->"),
    "plt.hist([1, 1, 3], bins=2)\nplt.scatter([5], [6])\nplt.close()",
    "def total(xs):\n    plt.pie(xs)\n    plt.title('Shares')\n    plt.show()",
]
PROPERTIES = """
def test_each_cell_and_each_show_begins_a_figure(figures):
    assert [figure.cell for figure in figures()] == [2, 4, 4, 6]

def test_bars(figures):
    [axes] = figures()[0].axes
    assert (axes.title, axes.yticks, axes.bars[0].x) == ("Counts", ["a", "b"], [3, 1])

def test_lines(figures):
    [axes] = figures("trend")[1].axes
    assert (axes.legend, axes.ylabel) == (["fit"], "kappa")
    assert [(line.x, line.y) for line in axes.lines] == [(["x", "y"], [0, 2])]

def test_a_closed_figure(figures):
    [axes] = figures()[3].axes
    assert (axes.bars[0].x, axes.bars[0].y, axes.bars[0].widths) == ([1.5, 2.5], [2, 1], [1, 1])
    assert (axes.points[0].x, axes.points[0].y) == ([5], [6])
"""
SUITE = """
import pytest
from total import total

def test_a_call(figures):
    total([1, 3])
    assert len(figures()) == 5  # none is left from the example's call
    assert figures()[-1].axes[0].wedges == pytest.approx([0.25, 0.75])
"""
EXAMPLE = """
- name: After show
  doctest: |
    >>> total([1]); plt.gca().get_title()
    'Shares'
"""
RUBRIC = """
from grader import check

@check(criterion="It is clear.")
def test_redrawn(answer): return answer("trend")

@check(criterion="It is clear.")
def test_first(figures): return ["The first:", figures()[0]]
"""


def test_checks_and_people_see_the_figures(course):
    course.configure("process: submission\nlimits: {seconds: 10}")
    course.only(EXAMPLE)
    for name, text in {"properties": PROPERTIES, "rubric": RUBRIC, "test_it": SUITE}.items():
        course.visible(f"{name}.py", text)
    report = course.grade(notebook(*CELLS), "a.ipynb")
    assert [(check.name, check.message) for check in report.checks if check.failed] == []
    assert report.score == 6 and report.notes == []
    forms = [[each.form for each in check.exhibits] for check in report.checks if check.exhibits]
    assert forms == [["text", "png", "png"], ["text", "png"]]


@pytest.mark.slow
def test_the_fonts_are_searched_for_once_and_by_no_students_code(course, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADE_CACHE", str(tmp_path))
    kept, keep = [], FontCache.keep
    monkeypatch.setattr(FontCache, "keep", lambda *args: kept.append(keep(*args)))
    source = f"import matplotlib.pyplot\n{course.right}"
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    course.write("handed_in/helper.py", "")
    assert course.grade(f"import helper\n{source}", "total.py").passed and not kept
    course.hidden("cases.yaml", "- {name: Two, input: {xs: [2]}, expect: 2}")
    assert course.grade(source).passed and len(kept) == 1  # the second child made none
    assert "DejaVuSans" in next(tmp_path.glob("fonts-*.json")).read_text()


@pytest.mark.slow
def test_a_figure_that_was_saved_or_shown_outlasts_its_clearing(course):
    course.only()
    course.configure("limits: {seconds: 20}")
    course.visible(
        "properties.py",
        """
        def test_lines(solution, figures):
            solution.total([])
            drawn = [[line.y for axes in each.axes for line in axes.lines] for each in figures()]
            assert drawn == [[[1]], [[2]], [[3], [4]], [[5]], [[6]]], drawn
        """,
    )
    source = """
        import matplotlib.pyplot as plt
        def total(xs):
            plt.plot([0]); plt.clf()
            plt.plot([1]); plt.savefig("a.png"); plt.clf()
            plt.plot([2]); plt.savefig("a.svg"); plt.cla(); plt.close()
            figure, (left, right) = plt.subplots(2)
            left.plot([3]); right.plot([4]); figure.savefig("b.png"); left.clear(); right.clear()
            figure = plt.figure(); plt.plot([5]); plt.show(); figure.clear()
            figure = plt.Figure(); figure.gca().plot([6]); figure.savefig("c.png")
    """
    [check] = course.grade(source).checks
    assert check.verdict == "passed", check.message
