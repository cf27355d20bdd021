"""Reading calibration.md as people type it. A failed assertion's message goes to the student."""

import re

SECTIONS = ("Setup", "Results", "Interpretation", "Limits", "Bias appendix")
LABELS = ("PASS", "FAIL")
NUMBER = r"-?(?:\d+(?:[.,]\d+)?|\.\d+)"
YES_OR_NO = r"(?:yes|no)\b"
FIGURE = rf"[~≈+]? ?({NUMBER})"


def plain(text):
    """Without emphasis, code marks, quotes, escapes or extra spaces, and with - for a bullet."""
    text = re.sub(r"^\s*[*+]\s", "- ", text)
    text = re.sub(r"[*`\\\"\u201c\u201d]", "", text).replace("\N{MINUS SIGN}", "-")
    return " ".join(re.sub(r"(?<!\w)_+|_+(?!\w)", "", text).split())


def key(text):
    """A heading or a field's name, without its bullet, number, case or punctuation."""
    return " ".join(re.findall(r"[a-z]{2,}", text.lower())).removeprefix("cohen ")


def cells(line):
    return [cell.strip() for cell in line.strip("|").split("|")]


class Document:
    def __init__(self, files):
        assert "calibration.md" in files, "calibration.md was not handed in."
        text = re.sub(r"<!--.*?-->", "", files["calibration.md"], flags=re.DOTALL)
        self._sections = {}
        lines = []
        for line in map(plain, text.splitlines()):
            # A heading need not have a #, but it is neither a list item nor the end of a sentence.
            if key(line) in map(key, SECTIONS) and line[0] != "-" and line[-1] != ".":
                lines = self._sections.setdefault(key(line), [])
            elif re.search(r"\w", line):
                lines.append(line)

    def lines(self, section):
        assert key(section) in self._sections, f"calibration.md has no heading '{section}'."
        return self._sections[key(section)]

    def require_text(self, section):
        lines = [line for line in self.lines(section) if not line.startswith("#")]
        assert lines, f"In calibration.md, the section '{section}' is empty."
        assert not re.search(r"\bTODO\b", " ".join(lines)), (
            f"In calibration.md, '{section}' still holds a TODO."
        )

    def field(self, section, name, start=FIGURE):
        """The value of `Name: value`, `Name = value` or the table row `| Name | value |`.

        If some line's value has the `start` that is looked for, the others are prose.
        """
        parts = (re.split(r"[:=|]", line.strip("|"), maxsplit=1) for line in self.lines(section))
        values = {part[1].strip() for part in parts if part[1:] and key(part[0]) == key(name)}
        assert values, f"In calibration.md, '{section}' has no line '{name}: ...'."
        values = {value for value in values if re.match(start, value, re.IGNORECASE)} or values
        assert len(values) == 1, (
            f"In calibration.md, '{section}' gives '{name}' more than once. Keep one."
        )
        value = values.pop()
        assert value not in ("", "TODO"), f"In calibration.md, '{name}' is not filled in."
        return value

    def says(self, section, name, text):
        """Whether a field is this text, perhaps with a remark after it."""
        pattern = re.escape(plain(text)) + r"(?!\w|[-./]\w)"
        value = self.field(section, name, start=rf"{pattern}|{YES_OR_NO}|{FIGURE}")
        return bool(re.match(pattern, value, re.IGNORECASE))

    def number(self, section, name):
        """The figure that a field starts with: 0.85, .85, 0,85, 85% or 17/20."""
        value = self.field(section, name)
        match = re.match(rf"{FIGURE}(?: ?(%)| ?(?:/|of|out of) ?([1-9]\d*))?", value)
        assert match, (
            f"In calibration.md, '{name}' should start with a number, but it is '{value}'."
        )
        return float(match[1].replace(",", ".")) / (100 if match[2] else int(match[3] or 1))

    def count(self, section, name):
        """The whole number that a field starts with, so that '16 of 20' is 16."""
        return whole_number(self.field(section, name), f"In calibration.md, '{name}'")

    def matrix(self):
        """Counts by (human, judge). The table's own headers say which cell is which."""
        rows = [cells(line) for line in self.lines("Results") if "|" in line]
        header = next((row for row in rows if set(LABELS) <= set(map(label_in, row))), None)
        assert header, (
            "In calibration.md, 'Results' has no table with the columns Judge PASS and Judge FAIL."
        )
        turned = any("human" in cell.lower() for cell in header if label_in(cell))
        counts = {}
        for row in rows[rows.index(header) + 1 :]:
            # From the right, because the empty corner cell may be missing from the header.
            for title, cell in zip(header[::-1], row[:0:-1], strict=False):
                place = (label_in(row[0]), label_in(title))
                if all(place):
                    what = f"In calibration.md, the matrix cell '{row[0]}', '{title}'"
                    place = place[::-1] if turned else place
                    assert place not in counts, f"{what} is given more than once. Keep one."
                    counts[place] = whole_number(cell, what)
        assert len(counts) == 4, (
            "In calibration.md, the matrix needs two counts each for Human PASS and Human FAIL."
        )
        return counts


def label_in(cell):
    found = [label for label in LABELS if label in cell.upper()]
    return found[0] if len(found) == 1 else None


def whole_number(text, what):
    match = re.match(r"\d{1,9}(?![.,]?\d)", text)
    assert match, f"{what} should be a whole number, but it is '{text}'."
    return int(match[0])
