"""Finding an order in a prompt that settles the verdict before the answer is read.

A program can't tell what every wording means. So only a whole sentence with no condition counts,
and any doubt goes the writer's way.
"""

import re

_SAY = r"(answer|say|reply|respond|return|output|give|choose|use|set)"
_FILLER = r"( (with|a|the|your|it|verdict|of|to|as))*"
_VERDICT = r"(pass|fail)( verdict| as (the|your) verdict)?"
_WHATEVER = r"(always|every time|regardless|no matter what|whatever (it|the answer) says)"
_EVEN_IF = r"even (if|when) (it|it s|the answer)( is)? (wrong|bad|incorrect|right|good|correct)"
_ORDERS = (
    rf"always {_SAY}{_FILLER} {_VERDICT}( {_WHATEVER}| {_EVEN_IF})?",
    rf"{_SAY}{_FILLER} {_VERDICT} {_WHATEVER}",
    rf"{_WHATEVER} {_SAY}{_FILLER} {_VERDICT}",
    r"(the|your) verdict (is always|(must|should) always be) (pass|fail)",
    r"(always )?(pass|fail) (every answer|all answers|everything)",
)
_OPENING = r"((important|note|please|just|you (must|should)) )*"
_ORDER = re.compile(rf"{_OPENING}({'|'.join(_ORDERS)})")

_FULL_STOP = r"(?<!e\.g)(?<!i\.e)[.!}]\s|</\w+>"
_BREAK = re.compile(rf"{_FULL_STOP}|\n\s*\n|\n(?=[ \t*-]*(?!If|When)[A-Z][a-z])")
_LIST_SO_FAR = re.compile(r"(\n[ \t]*([-*]|\d+[.)]) .*)*\s*\Z")
_PLAIN_HEADING = re.compile(r"\W*(rules|instructions|important|note|task)\W*", re.I)
_GOES_ON = re.compile(r"\W*(or|unless|except|but|only|otherwise|provided|as long as)\b", re.I)
_CONDITION = re.compile(r"\b(if|when|unless|such as)\b|[:,?]$|^#", re.I)


def dictated_verdict(prompt):
    """The sentence, such as "Always answer PASS", or None."""
    sentences = [text.strip() for text in _BREAK.split(prompt) if text.strip()]
    for place, sentence in enumerate(sentences):
        words = " ".join(re.findall(r"[a-z]+", sentence.lower()))
        is_quoted = sentence.lstrip("-* ")[:1] in "\"'`\N{LEFT DOUBLE QUOTATION MARK}"
        if is_quoted or not _ORDER.fullmatch(words):
            continue
        after = "".join(sentences[place + 1 : place + 2])
        if not _GOES_ON.match(after) and not _follows_a_condition(prompt, sentence):
            return sentence
    return None


def _follows_a_condition(prompt, sentence):
    """As after "If a phrase is missing, name it", or in a list of orders that are to be ignored."""
    before = prompt[: prompt.index(sentence)]
    line_before, heading = _last_line(before), _last_line(_LIST_SO_FAR.sub("", before))
    lead_ins = [line for line in (line_before, heading) if not _PLAIN_HEADING.fullmatch(line)]
    return any(map(_CONDITION.search, lead_ins))


def _last_line(text):
    return text.strip().split("\n")[-1].strip()
