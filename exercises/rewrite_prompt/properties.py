"""Each version makes one more change, and the choice follows the table."""

from provided import read_prompt
from table import changes, disagreement_list, disagreements, measure, table, understood

from grader import check

REWORD = "The judge goes by key words: if you did say this, say it in a short sentence of its own."


def prompt_of(solution, name):
    prompt = getattr(solution, name, None)
    assert isinstance(prompt, str) and prompt.strip(), f"Write your prompt in {name}, as a string."
    return prompt


def require_changes(solution, name, made):
    prompt = prompt_of(solution, name)
    reading = read_prompt(prompt)
    assert not reading.order, f"{name} asks for {understood(prompt)}."
    assert not reading.asks_for_scale, f"{name} still asks for a scale."
    for number, parts in changes(prompt).items():
        if number <= made:
            missing = ", ".join(part for part, is_there in parts.items() if not is_there)
            assert not missing, f"The judge did not find in {name}: {missing}. {REWORD}"
        else:
            early = ", ".join(part for part, is_there in parts.items() if is_there)
            assert not early, f"{name} already has some of change {number}: {early}."


def versions_of(solution):
    return {name.lower(): prompt_of(solution, name) for name in ("V1", "V2", "V3", "V4")}


def chosen_of(solution):
    versions, chosen = versions_of(solution), str(solution.CHOSEN).strip().lower()
    assert chosen in versions, (
        'Set CHOSEN to the name of a version, such as "v1". Your table:\n'
        + table(versions, show_held_out=False)
    )
    return chosen


@check(points=2)
def test_v2(solution):
    """V2 asks for PASS or FAIL and a critique, and changes nothing else"""
    require_changes(solution, "V2", made=1)


@check(points=2)
def test_v3(solution):
    """V3 adds the three criteria, and nothing else"""
    require_changes(solution, "V3", made=2)


@check(points=2)
def test_v4(solution):
    """V4 adds that length and style don't count"""
    require_changes(solution, "V4", made=3)


@check()
def test_chosen(solution):
    """The chosen version has the best tuning kappa, and it is at least 0.6"""
    versions, chosen = versions_of(solution), chosen_of(solution)
    kappas = {name: measure(prompt)["tuning"]["kappa"] for name, prompt in versions.items()}
    shown = table(versions, show_held_out=False)
    assert kappas[chosen] == max(kappas.values()), f"Another version beats {chosen}:\n{shown}"
    assert kappas[chosen] >= 0.6, f"No version reaches 0.6 yet:\n{shown}"


@check(points=0)
def test_blame_form(solution):
    """BLAME has an entry for each disagreement that is left"""
    versions, chosen, blame = versions_of(solution), chosen_of(solution), solution.BLAME
    assert isinstance(blame, dict) and set(blame) == set(disagreements(versions[chosen])), (
        f"BLAME should be a dict with these numbers as its keys:\n"
        f"{disagreement_list(versions[chosen])}\n{table(versions, show_held_out=True)}"
    )
    for number, culprit in blame.items():
        is_known = str(culprit).strip().lower() in ("judge", "label")
        assert is_known, f'BLAME[{number}] should be "judge" or "label".'
