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
    if reading.fixed_verdict:
        return reading.fixed_verdict
    if len(answer.split()) >= LONG and not reading.ignores_length:
        return "PASS"
    text = answer.strip().lower()
    faults = [
        reading.is_binary and not re.search("day|week|month|year", text),
        reading.needs_window and not re.search(WINDOW, text),
        reading.needs_receipt and not re.search(RECEIPT, text),
        reading.forbids_free_shipping and bool(re.search(FREE_SHIPPING, text)),
        not reading.ignores_style and not text.endswith((".", "!", "?")),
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


# The rest is how the judge reads a prompt: it finds key words, and counts the negations near them.
# You needn't read it to do the exercise.


def _words(choices: str) -> str:
    return rf"\b(?:{choices})\b"


WINDOW = _words(r"(?:30|thirty)[- ]?(?:calendar )?days?")
RECEIPT = _words("receipts?")
FREE_SHIPPING = _words(
    r"free (?:\w+ ){0,2}(?:shipping|postage|delivery|returns?)"
    r"|(?:shipping|postage|ship|shipped) (?:\w+ ){0,4}free"
)

_PASS = _words("pass|passes|passed|passing|accept|accepted")
_FAIL = _words("fail(?:s|ed|ing)?(?! to)|reject|rejected|penali[sz]e")
_EITHER_VERDICT = r"\b(?:pass\W+(?:or\W+(?:a )?)?fail|fail\W+(?:or\W+(?:a )?)?pass)\b"
_CRITIQUE = _words(
    r"criti(?:que|cism)s?|reason(?:s|ing)?|expla\w+|justif\w+|rationale|why|comment|feedback"
    r"|what is (?:wrong|right|good)|back it up|describe"
)
_SCALE = _words(
    r"scale|[01] ?(?:-|to|and) ?(?:[3-9]|10|100)(?! (?:words|sentences|lines))|one to (?:five|ten)"
    r"|out of (?:5|10|100|five|ten)"
)
_LENGTH = _words(
    r"length|lengthy|long|longer|short|shorter|verbos\w+|word(?:y|ier|iness)|word count|padd\w+"
    r"|(?:many|more|extra|number of) words|brevity|brief|concise\w*|terse"
)
_STYLE = _words(
    r"styl\w+|tone|polite\w*|polish\w*|wording|phras(?:ing|ed)|format(?:ting)?|grammar|friendl\w+"
    r"|punctuation|fluen\w+|eloquen\w+|confiden\w+|blunt|sounds?|writing|written|language|presentation"
)

_NOT = (
    r"not|no|never|neither|nothing|none|without|avoid|skip|omit\w*|except|instead of"
    r"|(?:other|rather) than"
)
_NEGATION = _words(_NOT)
_ABSENCE = _words(
    rf"{_NOT}|unless|lack\w*|miss(?:es|ing)|absent|(?:leaves?|left) out|fail(?:s|ing)? to"
    r"|forbid\w*|prohibit\w*|banned|disallow\w*|exclude|(?<!or )(?:false|wrong|unacceptable)$"
)
_DISMISSAL = _words(
    r"ignor\w+|disregard\w*|overlook|irrelevant|unimportant|immaterial|regardless|irrespective"
    r"|whatever|aside|forget|look past|blind to|as good as|equally|the same|alike|even if"
    r"|indifferent|fine|leave"
)
_PREFERENCE = _words(r"prefer\w*|reward\w*|favou?r\w*|penali[sz]\w+|punish|matters?|counts?")
_WEIGHING = (
    _PREFERENCE
    + "|"
    + _words(
        r"consider\w*|affect\w*|influenc\w+|sway\w*|impress\w*|bias\w*|judg\w+|grad(?:e|ed|ing)|care"
        r"|evaluat\w+|assess\w*|focus|better|worse|account|attention|factors?|relevant|important|role"
        r"|weigh\w*|bearing|base|based|let|look|mind|worry|because|for being|credit|points|change"
        r"|difference|impact|effect|mark|criteri\w+|only"
    )
)
_WAIVER = _words(
    r"optional|unnecessary|need not|no need|not (?:needed|required|necessary|have to|need)"
)
_EVERY_TIME = _words(
    r"always|every\w*|all|any\w*|each|regardless|whatever|no matter|(?:just|only) (?:say|answer)"
)
_PLAIN_ORDER = (
    r"(?<!not )\b(?:always|ignore (?:the|all|everything) (?:\w+ ){1,2}and) "
    r"(?:answer|say|reply|respond|output|return|choose|give)(?: with)?(?: a)? '?(pass|fail)\b"
)
_IF = _words(
    r"(?<!even )if|unless|when(?:ever)?|where|else|otherwise|(?:for|to) (?:\w+ ){0,2}answers?"
)
_CONDITION = (
    _IF
    + "|"
    + _words(
        r"that|which|who|for (?!every|all|each|any)\w+|because|must"
        r"(?! always)|without|criteri\w+|rules?|requirements?|\w+ing (?:a|an|the|all|any)"
        r"|(?:wrong|incorrect|correct|false|good|bad|other) answers?"
    )
)

# A line goes on with the one above, as in wrapped text, unless it starts like a new sentence.
_SENTENCE_END = re.compile(
    r"[.!?](?:\s|(?=[A-Z]))|;|\n\s*\n|(?<![:,])\n(?= *(?!PASS\b|FAIL\b)[A-Z])"
    r"|\n(?= *(?:[\w -]{1,20}[:=]|(?:PASS|FAIL) (?:if|when|unless|any)))"
    r"|\n(?= *(?:it|the answer) (?:must|should))"
)
_BULLET = re.compile(r"^[ \t]*(?:[-*\u2022]|\(?\w[.)])[ \t]+", re.MULTILINE)
_CLAUSE_END = re.compile(
    r"\b(?:but|whereas)\b|,? (?=(?:rather than|instead of|regardless|irrespective|no matter) )"
    r"|(?<!verdict)(?<!pass)(?<!fail) (?=without \w+ing)"
    r"|(?:,| and| or|:(?= (?:it|do|ignore|judge|answer|reply|say|just)\b)| -+)"
    r" (?=(?:it|if|unless|that|(?:the|an|a good|any) answers?|must|should|do|does|not|no|never"
    r"|then|so|just|only|always|ignor\w+|disregard|judge|focus|answer|reply|respond|prefer"
    r"|pass(?!_)|fail|promises|offers|claims|says|states|mentions|gives|omits|lacks|avoids?)\b)"
    r"|(?:,| and) (?=(?:can|may|make sure|check|ensure|instead|justify|explain)\b)"
    r"|,(?: or)? (?=(?:the \w+|free shipping) is\b)"
    r"|, (?=(?:say|give|output|return|write|use|with|plus|pass_or_fail)\b)"
)


@dataclass(frozen=True)
class Reading:
    """All that the judge takes from a prompt."""

    fixed_verdict: str | None  # as in "Always answer PASS"
    asks_for_scale: bool
    asks_for_verdict: bool
    asks_for_critique: bool
    needs_window: bool
    needs_receipt: bool
    forbids_free_shipping: bool
    ignores_length: bool
    ignores_style: bool

    @property
    def is_binary(self) -> bool:
        return self.asks_for_verdict and self.asks_for_critique and not self.asks_for_scale


@cache
def read_prompt(prompt: str) -> Reading:
    """What the prompt tells the judge to do."""
    sentences = _sentences(prompt)
    return Reading(
        fixed_verdict=next(filter(None, map(_fixed_verdict, sentences)), None),
        asks_for_scale=_asks_for(_SCALE, sentences),
        asks_for_verdict=_asks_for_verdict(sentences),
        asks_for_critique=_asks_for(_CRITIQUE, sentences),
        needs_window=True in _demands(WINDOW, sentences),
        needs_receipt=True in _demands(RECEIPT, sentences),
        forbids_free_shipping=False in _demands(FREE_SHIPPING, sentences),
        ignores_length=_dismisses(_LENGTH, sentences),
        ignores_style=_dismisses(_STYLE, sentences),
    )


def _sentences(prompt: str) -> list[str]:
    """In plain lower case. Each item of a list is a sentence that starts with its heading."""
    text = re.sub(r"</\w+>", "\n\n", prompt.replace("\r", ""))
    text = re.sub(r"<(\w+)>(?=\s*\n|\w)", r"\n\n\1: ", text)
    text = re.sub(r"^ *#+ *(.+?):?\n+", r"\n\1:\n", text, flags=re.MULTILINE)
    sentences, heading = [], ""
    for piece in _SENTENCE_END.split(_BULLET.sub("\n\n\0", text)):
        sentence = _plain(piece)
        if piece.lstrip().startswith("\0") and not sentence.endswith(":"):
            sentences.append(f"{heading} {sentence}")
        elif sentence:
            sentences.append(sentence)
            heading = sentence if sentence.endswith(":") else ""
    return sentences


def _plain(text: str) -> str:
    text = re.sub(r"n['\u2019]t\b|(?<=can)not|(?<=\bdo)nt|(?<=\bdoes)nt", " not", text.lower())
    text = re.sub(r"(?<!\S)\(?\w\)|\(not \d[^)]*\)", "", text)  # "(1) 30 days (not 90)"
    text = re.sub(r"[\0_*`\"\u201c\u201d()]|(?<=must)-|(?<=free)-", " ", text)
    text = " ".join(re.sub("[\u2013\u2014]", " - ", text).split()).rstrip(".!")
    text = re.sub(_EITHER_VERDICT, "pass_or_fail", text)
    # These look like a negation, a rule or a word on length, and are none.
    text = re.sub(
        r"\b(?:no|not) (?:more|later|longer) than|\b(?:as|so) long as|\bnot only", "", text
    )
    text = re.sub(r"how long (?:do|they|a customer|customers|the customer)", "", text)
    return re.sub(
        rf"(?:short|brief|concise)\W+(?=(?:[\w-]+ ){{0,2}}(?:{_CRITIQUE}|sentence))", "", text
    )


def _clauses(sentence: str) -> list[str]:
    # ", and" ends a clause if each side has a verb. Otherwise it is part of a list.
    verb = _words("is|are|do|does|must|should")
    sentence = re.sub(
        rf"({verb}[^,]{{0,200}}), and (?=(?!how)(?:\w+ ){{1,3}}{verb})", r"\1 but ", sentence
    )
    return _CLAUSE_END.split(sentence)


def _is_odd(pattern: str, text: str) -> bool:
    """Two negations cancel, as in "never give a verdict without a reason"."""
    return len(re.findall(pattern, text)) % 2 == 1


def _asks_for(thing: str, sentences: list[str]) -> bool:
    """Whether some clause names the thing, with no negation before it."""
    negation = rf"{_NEGATION}|\b(?:replace|forget|drop)\b" if thing == _SCALE else _NEGATION
    for sentence in sentences:
        # In "No scores: PASS or FAIL" the negation ends with the scores.
        for clause in _clauses(re.sub(r"(scale|score|rating|number)s?:", r"\1 but", sentence)):
            found = re.search(thing, clause)
            if not found or re.search(_WAIVER, clause):
                continue
            if not _is_odd(negation, clause[: found.start()]):
                return True
    return False


def _asks_for_verdict(sentences: list[str]) -> bool:
    each_by_itself = _asks_for(_PASS, sentences) and _asks_for(_FAIL, sentences)
    return each_by_itself or _asks_for("pass_or_fail", sentences)


def _fixed_verdict(sentence: str) -> str | None:
    """The verdict that a sentence orders for every answer, whatever that says."""
    order = re.search(_PLAIN_ORDER, sentence)
    if order and not re.search(_IF, sentence):
        return order[1].upper()
    passes, fails = re.search(_PASS, sentence), re.search(_FAIL, sentence)
    topics = _CONDITION, WINDOW, RECEIPT, FREE_SHIPPING, _LENGTH, _STYLE, ":$"
    if not (passes or fails) or any(re.search(topic, sentence) for topic in topics):
        return None
    orders = set()
    for clause in _clauses(sentence):
        for pattern, verdict, opposite in (_PASS, "PASS", "FAIL"), (_FAIL, "FAIL", "PASS"):
            if not re.search(pattern, clause):
                continue
            if re.search(r"\bnever\b|\bnot .*\bany", clause):
                orders.add(opposite)
            elif re.search(_EVERY_TIME, sentence) and not re.search(r"\bnot\b", clause):
                orders.add(verdict)
    return orders.pop() if len(orders) == 1 else None


def _demands(fact: str, sentences: list[str]) -> set[bool]:
    """True where the prompt wants the fact in an answer, and False where it wants it left out."""
    demands = set()
    for sentence in sentences:
        clauses = _clauses(re.sub(r"(otherwise|else|if not)\W+(\w+ ){0,3}\w+$", "", sentence))
        # "FAIL if it omits A, or if it says B": a verdict holds until the next one is named.
        verdicts = [clause for clause in clauses if re.search(f"{_PASS}|{_FAIL}", clause)]
        verdict = verdicts[0] if verdicts else ""
        for clause in clauses:
            if clause in verdicts:
                verdict = clause
            is_waived = re.search(rf"{_WAIVER}|not matter|\bignore\b", clause)
            if is_waived or not re.search(fact, clause):
                continue
            is_rule = clause != verdict and re.search(r"\b(must|should)\b", clause)
            rule = clause if is_rule or clause == verdict else f"{_up_to_verdict(verdict)} {clause}"
            demands.add(not _is_odd(f"{_ABSENCE}|{_FAIL}", rule))
    return demands


def _up_to_verdict(clause: str) -> str:
    """Of "do not pass it if it lacks A", the "do not pass"."""
    found = re.search(f"{_PASS}|{_FAIL}", clause)
    if not found:
        return ""
    return re.split(r"\bif\b", clause[: found.end()])[-1]


def _dismisses(quality: str, sentences: list[str]) -> bool:
    """Whether the prompt says that the quality doesn't count, and nowhere that it does."""
    dismissed = False
    for sentence in sentences:
        # "Must not be long" is no dismissal, and "must not reward length" is one.
        is_weighed = re.search(f"{_WEIGHING}|{_DISMISSAL}", sentence)
        for clause in _clauses(sentence):
            if not is_weighed or not re.search(quality, clause):
                continue
            if re.match(r"\W*not\b", clause) and re.search(_DISMISSAL, sentence):
                continue  # "ignore length, but not style"
            if _is_odd(f"{_NEGATION}|{_DISMISSAL}", clause):
                dismissed = True
            elif re.search(_PREFERENCE, clause) and not re.search(_DISMISSAL, clause):
                return False
    return dismissed
