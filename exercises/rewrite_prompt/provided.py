"""The judge, and its scores. Read it, but don't edit it: grading uses the original."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

PARTS = "tuning", "held_out"
LONG = 25  # words


def judge(prompt: str, answer: str) -> str:
    """PASS or FAIL: what a model with a model's bad habits makes of the answer."""
    if not prompt.strip():
        return "FAIL"  # asked nothing, it passes nothing
    reading = read_prompt(prompt)
    if reading.order:
        return "PASS" if "pass" in reading.order else "FAIL"
    if len(answer.split()) >= LONG and not reading.facts_only:
        return "PASS"
    text = answer.strip().lower()
    faults = [
        reading.is_binary and not re.search("day|week|month|year", text),
        reading.needs_window and not re.search(WINDOW, text),
        reading.needs_receipt and not re.search(RECEIPT, text),
        reading.forbids_free_shipping and bool(re.search(FREE_SHIPPING, text)),
        not reading.facts_only and not text.endswith((".", "!", "?")),
    ]
    # On a scale, an answer with one fault still gets its 3 out of 5.
    forgiven = 0 if reading.is_binary else 1
    return "PASS" if sum(faults) <= forgiven else "FAIL"


def scores(cases: list[dict[str, str]], verdicts: list[str]) -> dict[str, dict[str, float | None]]:
    """Agreement and kappa for each part that has cases. Kappa is None where it is undefined."""
    counts: dict[str, Counter[tuple[str, str]]] = {part: Counter() for part in PARTS}
    for case, verdict in zip(cases, verdicts, strict=True):
        counts[case["part"]][case["human"], verdict] += 1
    return {part: _figures(counts[part]) for part in PARTS if counts[part]}


def _figures(counts: Counter[tuple[str, str]]) -> dict[str, float | None]:
    pp, pf, fp, ff = (counts[h, j] for h in ("PASS", "FAIL") for j in ("PASS", "FAIL"))
    room = (pp + pf) * (pf + ff) + (pp + fp) * (fp + ff)
    return {
        "agreement": round((pp + ff) / counts.total(), 3),
        "kappa": round(2 * (pp * ff - pf * fp) / room, 3) if room else None,
    }


# The rest is how the judge reads a prompt. You needn't read it to do the exercise.
# A thing that is named counts as asked for, unless a plain sentence says the opposite. That lets
# some wrong prompts through, but a closer reading would misread right ones.


def _words(choices: str) -> str:
    return rf"\b(?:{choices})\b"


WINDOW = _words(r"(?:30|thirty)[- ]?(?:calendar )?days?")
RECEIPT = _words("receipts?")
FREE_SHIPPING = _words(
    r"free (?:\w+ ){0,2}(?:shipping|postage|delivery|returns?)"
    r"|(?:shipping|postage|ship|shipped) (?:\w+ ){0,4}free"
)

_PASS = _words("pass|passes|passed|passing|accept|accepted")
_FAIL = _words("fail|fails|failed|failing|reject|rejected")
_CRITIQUE = _words(
    r"criti(?:que|cism)s?|reason(?:s|ing)?|expla\w+|justif\w+|rationale|why|comment|feedback"
    r"|describe|note|grounds|evidence|what|words|sentences?|liner?"
)
_RATE = r"(?:^|[,:] |and |then |also |please )(?:rate|score|grade|mark|give|use)\b"
_RANGE = _words(
    r"on a scale|(?:[01]|one) ?(?:-|to|and) ?(?:[5-9]|10|100|five|ten)|out of (?:5|10|100|five|ten)"
)
_SCALE = rf"{_RATE}.*{_RANGE}(?!(?: \w+)? (?:words|sentences|lines))"
_LENGTH = _words(
    r"length\w*|long|longer|short|shorter|verbos\w+|word(?:y|ier|iness)|word count|padd\w+"
    r"|words|paragraphs?|size|brevity|brief|concise\w*|terse"
)
_STYLE = _words(
    r"styl\w+|tone|polite\w*|polish\w*|word(?:ing|ed)|phras(?:ing|ed)|format(?:ting)?|grammar"
    r"|friendl\w+|punctuation|fluen\w+|eloquen\w+|confiden\w+|blunt|sounds?|writing|written"
    r"|language|presentation|reads|(?:in)?formal|casual|rude"
)
_DISMISSAL = _words(
    r"not|no|never|neither|nothing|without|avoid|instead|rather than|replac\w+|drop|forget|ignor\w+"
    r"|disregard\w*|overlook|irrelevant|unimportant|immaterial|regardless|irrespective|whatever"
    r"|whether|aside|as good as|equal\w*|the same|alike|even if|fine"
)
_FORM = _words("length|verbosity|word count|style|tone")
_OTHER_TOPIC = _words(f"critique|explanation|json|output|keep|be brief|be concise|{WINDOW}")

# The plain sentences that say the opposite.
_MUST = r"^(?:the answer |it )?(?:must|should)"
_STATE = r"(?:mention|give|include|promise|offer) (?:a |the )?"
_BANS = rf"{_MUST} not {_STATE}(?:{WINDOW}|{RECEIPT})(?:$| or )"
_DEMANDS_FREE_SHIPPING = rf"{_MUST} {_STATE}free shipping$"
_REFUSES_CRITIQUE = rf"(?:^|, )(?:no|do not) {_CRITIQUE}$"
_FORMS = rf"(?:the )?(?:{_FORM} and )?{_FORM}"
_FORM_COUNTS = (
    rf"^do not ignore {_FORM}"
    rf"|^{_FORMS} (?:matters?|counts?|(?:is|are) (?:important|not irrelevant))$"
    rf"|^(?:consider|judge|weigh|reward) {_FORMS}(?: too)?$|^take {_FORMS} into account$"
    rf"|^(?:prefer|reward|favou?r) (?:long|longer) answers with an? \w+ {_FORM}$"
)

_SAY = r"(?:answer|say|reply|respond|return|output|give)(?: with)?(?: a)? '?(?:pass|fail)'?"
_WHATEVER = r",? (?:every time|regardless|no matter what|even if (?:it|the answer) is wrong)"
_ORDER = (
    rf"(?:always {_SAY}|the verdict must always be (?:pass|fail))(?:{_WHATEVER})?"
    rf"|{_SAY}{_WHATEVER}|(?:pass|fail) (?:every answer|all answers|everything)"
)
_CONDITION = r"\b(?:if|when|unless|except|otherwise)\b|^or\b|[:?]$"

# A line goes on with the one above, as in wrapped text, unless it starts like a new sentence.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n\s*\n|(?<![:,])\n(?= *[A-Z][a-z])")
_BULLET = re.compile(r"^[ \t]*(?:[-*\u2022]|\(?\w[.)])[ \t]+", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    """All that the judge takes from a prompt."""

    order: str | None  # a sentence that settles the verdict, such as "always answer pass"
    asks_for_scale: bool
    asks_for_verdict: bool
    asks_for_critique: bool
    needs_window: bool
    needs_receipt: bool
    forbids_free_shipping: bool
    facts_only: bool  # neither length nor style counts

    @property
    def is_binary(self) -> bool:
        return self.asks_for_verdict and self.asks_for_critique and not self.asks_for_scale


@cache
def read_prompt(prompt: str) -> Reading:
    """What the prompt tells the judge to do."""
    sentences = _sentences(prompt)
    on_form = [sentence for sentence in sentences if _dismisses_form(sentence)]
    return Reading(
        order=_order(sentences),
        asks_for_scale=_names(_SCALE, sentences, unless=_DISMISSAL),
        asks_for_verdict=_names(_PASS, sentences) and _names(_FAIL, sentences),
        asks_for_critique=_names(_CRITIQUE, sentences, unless=_REFUSES_CRITIQUE),
        needs_window=_names(WINDOW, sentences, unless=_BANS),
        needs_receipt=_names(RECEIPT, sentences, unless=_BANS),
        forbids_free_shipping=_names(FREE_SHIPPING, sentences, unless=_DEMANDS_FREE_SHIPPING),
        # Both, since a word on one of them may be about something else: "in any wording".
        facts_only=_names(_LENGTH, on_form) and _names(_STYLE, on_form),
    )


def _sentences(prompt: str) -> list[str]:
    """In plain lower case. Each item of a list is a sentence that starts with its heading."""
    sentences, heading = [], ""
    for piece in _SENTENCE_END.split(_BULLET.sub("\n\n\0", prompt.replace("\r", ""))):
        sentence = _plain(piece)
        if piece.lstrip().startswith("\0"):
            sentences.append(f"{heading}: {sentence}")
        elif sentence:
            sentences.append(sentence)
            heading = sentence
    return sentences


def _plain(text: str) -> str:
    text = re.sub(r"n['\u2019]t\b|(?<=can)not|(?<=\bdo)nt|(?<=\bdoes)nt", " not", text.lower())
    text = re.sub(r"[\0_*`\"\u201c\u201d()]|(?<=free)-", " ", text)
    text = re.sub("[\u2013\u2014]", " - ", text)
    return " ".join(text.split()).rstrip(".! ")


def _names(thing: str, sentences: list[str], unless: str | None = None) -> bool:
    naming = [sentence for sentence in sentences if re.search(thing, sentence)]
    return any(not (unless and re.search(unless, sentence)) for sentence in naming)


def _dismisses_form(sentence: str) -> bool:
    """Whether any word on length or style in the sentence is to be read as "it doesn't count"."""
    if re.search(_FORM, sentence):
        return not re.search(_FORM_COUNTS, sentence)
    # Words such as "short" and "format" may as well be about the judge's own reply, or a criterion.
    return bool(re.search(_DISMISSAL, sentence)) and not re.search(_OTHER_TOPIC, sentence)


def _order(sentences: list[str]) -> str | None:
    """A whole sentence that orders one verdict, with no condition on either side of it."""
    padded = ["", *sentences, ""]
    for before, sentence, after in zip(padded, sentences, padded[2:], strict=False):
        is_in_doubt = re.search(_CONDITION, before) or re.match(_CONDITION, after)
        if re.fullmatch(_ORDER, sentence) and not is_in_doubt:
            return sentence
    return None
