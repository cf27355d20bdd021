from grader import check


@check(points=3, criterion="The argument is sound.")
def test_sound(files):
    """Argues soundly"""
    return files["essay.md"]
