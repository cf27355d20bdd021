"""Reading the dates that Moodle and Brightspace write out in English."""

import re
from datetime import datetime

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"([a-z]+day, )?(?P<day>\d\d? )?(?P<month>[a-z]+)\.?(?P<day_after> \d\d?)?,? (?P<year>\d{4}),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)( ?(?P<half>[ap])\.?m\.?)?"
)


def local_time(text: str) -> str:
    """In ISO 8601, or empty if it is unlike "Mar 2, 2026 930 AM" and "Monday, 2 March 2026, 09:30".

    A date in figures alone is not read, since its day and month could be either way round.
    """
    match = _DATE.fullmatch(" ".join(text.casefold().split()))
    if not match:
        return ""
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    day = int(match["day"] or match["day_after"] or 0)
    try:
        month = _MONTHS.index(match["month"][:3]) + 1
        return str(datetime(int(match["year"]), month, day, hour, int(match["minute"])))
    except ValueError:
        return ""
