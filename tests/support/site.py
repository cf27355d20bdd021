"""The courses whose sites the browser's tests share, and what a learner does on a page."""

from nbformat import writes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from support.essays import RUBRIC

PATIENCE_MS = 120_000  # for Python, on a busy machine
STUB = "def total(xs):\n    return 0\n"
RIGHT = "def total(xs):\n    return sum(xs)\n"
MARKUP = "<img src=x onerror=alert(1)>"
# The first worker of a page is the grader's.
WITHOUT_GRADER = """{
    const Real = Worker;
    Worker = class { constructor() { Worker = Real } terminate() {} };
}"""
KEEPS_STORAGE = "StorageManager.prototype.persist = async () => true;"
COURSE = {
    "exercises/README.md": "# Sums\nSee [the end](total/README.md#the-end) and [this](a%23é.md).",
    "exercises/cards.yaml": f"""
        - {{id: one, front: "{MARKUP}", back: Zero}}
        - {{id: two, front: Held back, back: Yes, after: check}}
    """,
    "exercises/total/exercise.yaml": """
        {title: Total, order: 1, function: total, files: [notes.md], hints: [Loop., Use `sum`.]}
    """,
    "exercises/total/README.md": "# Total\n![far](http://localhost/a.png)\n## The end\nAdd.",
    "exercises/total/total.py": STUB,
    "exercises/total/notes.md": "TODO\n",
    "exercises/total/provided.py": "LIMIT = 7\n",
    "exercises/total/cases.yaml": "- {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}",
    "exercises/total/lesson.md": "# Coins\n\n[Coins](coins.figure.yaml)",
    "exercises/total/coins.figure.yaml": """
        title: Two coins
        steps:
          - text: Toss them.
          - text: Count outcomes.
            predict: {question: They differ?, options: [Third, Half], answer: 2, explanation: Two.}
    """,
    "hidden_tests/total/cases.yaml": "- {name: Big, input: {xs: [77001, 11002]}, expect: 88003}",
    "solutions/total/reference.py": f"# the secret way\n{RIGHT}",
    "exercises/check/exercise.yaml": "{title: Check, order: 2, quiz: true}",
    "exercises/check/check.py": '# Fill it in.\nANSWERS = {1: "?"}\n',
    "exercises/check/quiz.yaml": "- {number: 1, text: Sum of none?, options: {a: Nil, b: Zero}}",
    "hidden_tests/check/quiz.yaml": "- {number: 1, answer: b, explanations: {a: Odd., b: Good.}}",
    "solutions/check/reference.py": 'ANSWERS = {1: "b"}\n',
    "exercises/a#é.md": "# An odd page",
}


def notebook(*cells):
    """A notebook's file. A cell that starts with `#` or `<` is Markdown."""
    made = [(new_markdown_cell if text[0] in "#<" else new_code_cell)(text) for text in cells]
    return writes(new_notebook(cells=made))


QUESTION = "- {{number: {}, text: Which?, options: {{a: This, b: That}}}}\n"
KEY = "- {{number: {}, answer: b, explanations: {{a: Odd., b: Good.}}}}\n"
CELLS = "# Mean\n\nSet `mean`.", "xs = [2, 4, 9]\nxs[:2]", "%time size = len(xs)", "mean = ..."
# A self-study course with a notebook, an essay, a quiz with a pass mark and many cases.
VARIED_COURSE = {
    "exercises/README.md": f"""
        # Varied

        | | Read first | Exercise | You learn to |
        |---|---|---|---|
        | 1 | Who grades the grader? | structured_verdict | {"add up many numbers " * 4} |
    """,
    "exercises/mean/exercise.yaml": "{title: Mean, process: submission, data: xs.csv}",
    "exercises/mean/xs.csv": "2,4,9\n",
    "exercises/mean/mean.ipynb": notebook(*CELLS),
    "exercises/mean/cases.yaml": "- {name: The mean, variable: mean, expect: 5.0, why: 15 / 3}",
    "exercises/essay/exercise.yaml": """
        {title: Essay, function: total, files: [why.md], limits: {seconds: 0.5}}
    """,
    "exercises/essay/essay.py": STUB,
    "exercises/essay/why.md": "",
    "exercises/essay/cases.yaml": "- {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}",
    "hidden_tests/essay/rubric.py": RUBRIC,
    "solutions/essay/reference.py": RIGHT,
    "solutions/essay/why.md": "The model's reason.",
    "exercises/three/exercise.yaml": "{title: Three, quiz: true, pass_mark: 2}",
    "exercises/three/three.py": 'ANSWERS = {1: "?", 2: "?", 3: "?"}\n',
    "exercises/three/quiz.yaml": "".join(map(QUESTION.format, (1, 2, 3))),
    "hidden_tests/three/quiz.yaml": "".join(map(KEY.format, (1, 2, 3))),
    "exercises/total/exercise.yaml": "{title: Total, function: total, limits: {seconds: 60}}",
    "exercises/total/total.py": STUB,
    "exercises/total/cases.yaml": "".join(
        f"- {{name: Case {n}, input: {{xs: [{n}, 1]}}, expect: {n + 1}}}\n" for n in range(1, 6)
    ),
}


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def write(page, text):
    page.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def shown(page):
    return "\n".join(page.locator(".cm-line").all_text_contents())


def wait_for(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE_MS)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.suggested_filename, download.value.path().read_text()


def upload(page, name, content):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": content})
