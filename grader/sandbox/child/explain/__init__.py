"""Looking at what the student's code did, to explain a failure. No verdict rests on it."""
