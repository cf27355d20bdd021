"""Finding a scale in a prompt. A range that may count something else goes the writer's way."""

import re

_FROM = r"([01]|zero|one) ?(-|\u2013|to|and) ?"
_NUMBER = r"(\d+|three|four|five|six|seven|eight|nine|ten)"
_SCALES = (
    rf"({_FROM}|out of )(5|10|100|five|ten)",
    rf"(scale|score|rating|rate it) (of |from |between )?{_FROM}{_NUMBER}",
    rf"({_FROM}{_NUMBER}|{_NUMBER}[- ]point) (scale|score|rating)",
)
# "A reason of 1 to 5 short sentences" is a length, and "steps 1-5" are steps.
_NOT_A_LIST = r"(?<!steps )(?<!rules )"
_NOT_A_LENGTH = r"(?!(\s\w+)?\s+(words|sentences|lines)\b)"
_SCALE = re.compile(rf"{_NOT_A_LIST}\b({'|'.join(_SCALES)})\b{_NOT_A_LENGTH}", re.I)


def mentioned_scale(prompt):
    """The words, such as "1-10" or "scale of one to seven", or None."""
    found = _SCALE.search(prompt)
    return found[0] if found else None
