"""You decide on trust before rounding, so a report can show a kappa of 0.6 and yet say that the
judge missed the bar. Compare the rounded kappa with 0.6.
"""

from provided import judge


def paired(human: list[str], judged: list[str]) -> list[tuple[str, str]]:
    if not human or len(human) != len(judged):
        raise ValueError("need two lists of labels for the same items")
    return [(label, judged[index]) for index, label in enumerate(human)]


def confusion_matrix(human: list[str], judged: list[str]) -> dict[str, dict[str, int]]:
    pairs = paired(human, judged)
    labels = sorted({*human, *judged})
    return {h: {j: pairs.count((h, j)) for j in labels} for h in labels}


def raw_agreement(human: list[str], judged: list[str]) -> float:
    pairs = paired(human, judged)
    return sum(h == j for h, j in pairs) / len(pairs)


def cohens_kappa(human: list[str], judged: list[str]) -> float | None:
    observed = raw_agreement(human, judged)
    chance = sum(human.count(label) * judged.count(label) for label in set(human)) / len(human) ** 2
    if chance == 1:
        return None
    return (observed - chance) / (1 - chance)


def calibrate(rows: list[dict[str, str]]) -> dict[str, object]:
    human = [row["human"] for row in rows]
    judged = [judge(row["question"], row["answer"]) for row in rows]
    agreement = round(raw_agreement(human, judged), 3)
    kappa = cohens_kappa(human, judged)
    trusted = kappa is not None and kappa >= 0.6
    if kappa is not None:
        kappa = round(kappa, 3)
    return {
        "matrix": confusion_matrix(human, judged),
        "raw_agreement": agreement,
        "kappa": kappa,
        "trusted": trusted,
    }
