# The questions are in README.md. Replace each "?" with a letter from a to d.
ANSWERS: dict[int, str] = {
    1: "?",
    2: "?",
    3: "?",
}
