"""The item that no program can check. It is left to a person, or to a calibrated model."""

from document import Document

from grader import check


@check(
    points=1,
    hint="Say what your kappa means once chance is allowed for, and claim no more than it shows.",
    criterion=(
        "The interpretation explains that kappa measures agreement beyond chance, and the trust it "
        "places in the judge fits the stated kappa, where 0.6 is the bar."
    ),
)
def test_interprets_kappa_honestly(files):
    """Interprets kappa honestly"""
    document = Document(files)
    document.require_text("Interpretation")
    names = "Labels", "Raw agreement", "Kappa"
    figures = " ".join(f"{name}: {document.field('Results', name)}." for name in names)
    return f"{figures} Interpretation: {' '.join(document.lines('Interpretation'))}"
