skip: The reference is an answer key, with no logic to mutate.
