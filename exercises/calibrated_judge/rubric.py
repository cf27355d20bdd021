"""The six rubric items. Figures are recomputed here from what your judge_answer returns.

Whether the prose is true, and whether the labels are your own, is left to a person.
"""

from collections import Counter

from document import LABELS, SECTIONS, Document
from provided import ANSWERS, MODEL_NAME, PADDING, labelled

from grader import check

# Two decimals are enough, even if they were rounded from three.
TOLERANCE = 0.0056


def ask(solution, row):
    arguments = [row[name] for name in ("question", "answer", "must_include", "must_not")]
    result = solution.judge_answer(*arguments)
    assert isinstance(result, dict) and result.get("verdict") in LABELS, (
        f"judge_answer should give a dict with a verdict of PASS or FAIL for {row['answer']!r}."
    )
    return result


def labelled_rows(solution):
    labels = solution.LABELS
    assert isinstance(labels, dict), 'LABELS should be a dict, such as {1: "PASS", 4: "FAIL"}.'
    for number, label in labels.items():
        assert number in ANSWERS, f"LABELS has the key {number!r}, which is not in ANSWERS."
        assert label in LABELS, f'The label of answer {number} should be "PASS" or "FAIL".'
    assert len(labels) >= 15, f"You labelled {len(labels)} answers. Label at least 15."
    assert set(labels.values()) == set(LABELS), "Your labels need both PASS and FAIL."
    return labelled(labels)


def confusion(solution):
    return Counter((row["human"], ask(solution, row)["verdict"]) for row in labelled_rows(solution))


def compare(document, section, name, measured):
    written = document.number(section, name)
    assert abs(written - measured) <= TOLERANCE, (
        f"calibration.md gives '{name}' as {written:g}. Your judge and labels give {measured:.3f}."
    )


@check(points=3)
def test_structured_verdict(solution):
    """The judge gives a structured verdict that follows the criteria"""
    row = {"question": "Which colour is it?", "answer": "It is red."}
    for must_include, must_not, verdict, reason in [
        (["red"], ["blue"], "PASS", "criteria"),
        (["green"], [], "FAIL", "green"),
        ([], ["red"], "FAIL", "red"),
    ]:
        result = ask(solution, {**row, "must_include": must_include, "must_not": must_not})
        assert result["verdict"] == verdict, (
            f"'It is red.' should {verdict} with must_include={must_include}, must_not={must_not}."
        )
        assert reason in str(result.get("reason")), "Return the model's reason with its verdict."


@check(points=3)
def test_labels_and_matrix(solution, files):
    """At least 15 labels, with their confusion matrix"""
    document, measured = Document(files), confusion(solution)
    count = document.count("Results", "Labels")
    assert count == measured.total(), (
        f"calibration.md gives 'Labels' as {count}. LABELS holds {measured.total()}."
    )
    for (human, verdict), written in document.matrix().items():
        assert written == measured[human, verdict], (
            f"The matrix in calibration.md has {written} for Human {human}, Judge {verdict}. "
            f"Your judge and labels give {measured[human, verdict]}."
        )


@check(points=3)
def test_agreement_and_kappa(solution, files):
    """Raw agreement and kappa, the decision that follows, and an interpretation to be read"""
    document, counts = Document(files), confusion(solution)
    pp, pf, fp, ff = (counts[human, verdict] for human in LABELS for verdict in LABELS)
    # Kappa's short form for two labels. The person used both, so it is defined.
    kappa = 2 * (pp * ff - pf * fp) / ((pp + pf) * (pf + ff) + (pp + fp) * (fp + ff))
    compare(document, "Results", "Raw agreement", (pp + ff) / counts.total())
    compare(document, "Results", "Kappa", kappa)
    decision = "yes" if round(kappa, 3) >= 0.6 else "no"
    assert document.says("Results", "Trusted", decision), (
        f"Your kappa is {kappa:.3f} and the bar is 0.6, so 'Trusted' should be {decision} "
        "in calibration.md."
    )
    document.require_text("Interpretation")


@check(points=2)
def test_setup(solution, files):
    """Model, temperature and prompt version are pinned and documented"""
    document, version = Document(files), solution.PROMPT_VERSION
    assert solution.MODEL == MODEL_NAME, f"MODEL should be {MODEL_NAME!r}: it gave your figures."
    assert solution.TEMPERATURE == 0, "TEMPERATURE should be 0, so that a run can be repeated."
    assert isinstance(version, str) and version.strip(), 'Name your PROMPT_VERSION, such as "v1".'
    assert document.says("Setup", "Model", MODEL_NAME), (
        f"In calibration.md, 'Model' should be {MODEL_NAME}."
    )
    assert document.number("Setup", "Temperature") == 0, (
        "In calibration.md, 'Temperature' should be 0."
    )
    assert document.says("Setup", "Prompt version", version), (
        f"In calibration.md, 'Prompt version' should be {version}, as in your code."
    )


@check(points=3)
def test_bias_appendix(solution, files):
    """The appendix gives the measured position and verbosity flip rates"""
    document, rows = Document(files), labelled_rows(solution)
    position = verbosity = 0
    for row in rows:
        backwards = {name: row[name][::-1] for name in ("must_include", "must_not")}
        verdict = ask(solution, row)["verdict"]
        position += ask(solution, row | backwards)["verdict"] != verdict
        verbosity += ask(solution, row | {"answer": row["answer"] + PADDING})["verdict"] != verdict
    compare(document, "Bias appendix", "Position flip rate", position / len(rows))
    compare(document, "Bias appendix", "Verbosity flip rate", verbosity / len(rows))


@check(points=1)
def test_both_files(solution, files):
    """Both files are handed in: a judge that runs, and a document that is filled in"""
    document = Document(files)
    for section in SECTIONS:
        document.require_text(section)
    ask(solution, ANSWERS[1])
