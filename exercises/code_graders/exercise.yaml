title: Graders made of code
order: 1
function: [exact_match, states_fact, choose_grader]
hints:
  - function: exact_match
    text: >-
      Compare lists of words, not strings. text.lower().split() deals with both case and whitespace.
  - function: choose_grader
    text: >-
      Go down the four kinds and stop at the first that can tell every good output from every bad
      one.
  - function: states_fact
    text: >-
      Walk along the words of each clause. If the fact's words start here, you are done. If this
      word is a negation, give up on this clause only and try the next.
