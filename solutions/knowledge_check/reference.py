ANSWERS: dict[int, str] = {1: "c", 2: "a", 3: "d"}
