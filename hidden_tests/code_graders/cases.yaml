- name: Whitespace between words, in either text
  function: exact_match
  input: {output: "in\ttransit", expected: "IN   Transit "}
  expect: true
  why: Both texts are the two words "in" and "transit".

- name: Punctuation counts in an exact match
  function: exact_match
  input: {output: "-15", expected: "15"}
  expect: false
  why: One word each, and they differ by the minus sign.

- name: Word breaks count in an exact match
  function: exact_match
  input: {output: now here, expected: nowhere}
  expect: false
  why: The same letters, but two words against one.

- name: Word order counts in an exact match
  function: exact_match
  input: {output: Paris to Rome, expected: Rome to Paris}
  expect: false
  why: Words 1 and 3 have changed places.

- name: A distant negation
  function: states_fact
  input: {answer: Never have we offered anyone free returns., fact: free returns}
  expect: false
  why: Word 1 is a negation, in the same clause as the mention at words 6 and 7.
  hint: A negation counts anywhere earlier in the clause, in upper or lower case.

- name: A contraction
  function: states_fact
  input: {answer: You don't get 30 days., fact: 30 days}
  expect: false
  why: Word 2 ends in "n't", and the mention is words 4 and 5.

- name: The shortest negation
  function: states_fact
  input: {answer: There is no fee., fact: fee}
  expect: false
  why: Word 3 is "no", and the mention is word 4.

- name: Words that only look like negations
  function: states_fact
  input: {answer: Note that you now want another 30 days., fact: 30 days}
  expect: true
  why: Words 1, 4 and 6 contain "no" or "not", but none of the six before the mention is a negation.
  hint: Negations are whole words too.

- name: A word that is almost a contraction
  function: states_fact
  input: {answer: The dos and don'ts apply for 30 days., fact: 30 days}
  expect: true
  why: Word 4 has "n't" in it but ends in "s", so none of the six before the mention is a negation.

- name: Denied once and stated once
  function: states_fact
  input: {answer: Sale items do not get 30 days. The rest get 30 days., fact: 30 days}
  expect: true
  why: Clause 1 denies its mention, and clause 2 does not. One is enough.

- name: The fact's words must be in a row
  function: states_fact
  input: {answer: Send 30 forms in 2 days. Pay 30. Days may pass., fact: 30 days}
  expect: false
  why: Three words part them in clause 1, and later they fall into clauses 2 and 3.

- name: A fact in another case and spacing
  function: states_fact
  input: {answer: "TWO  working\ndays!", fact: two Working days}
  expect: true
  why: The clause's three words are the fact's three words.

- name: A fact that holds a negation
  function: states_fact
  input: {answer: There is no fee., fact: no fee}
  expect: true
  why: The mention is words 3 and 4, and words 1 and 2 hold no negation.
  hint: Only the words before a mention can deny it.

- name: An empty answer
  function: states_fact
  input: {answer: "", fact: 30 days}
  expect: false
  why: No clauses, so no mention.

- name: The grader for an SQL query
  function: choose_grader
  input: {output: sql_query}
  expect: programmatic
  why: Many queries are right, and code can run one and compare its rows.

- name: The grader for the friendlier reply
  function: choose_grader
  input: {output: friendlier_reply}
  expect: llm_judge
  why: Warmth is an overall opinion, with no list of criteria.

- name: The grader for an order number
  function: choose_grader
  input: {output: order_number}
  expect: exact
  why: Only one text is right.

- name: The grader for a handover note
  function: choose_grader
  input: {output: handover_note}
  expect: rubric
  why: There are three fixed criteria, and each takes a reader.

- name: The grader for a JSON reply
  function: choose_grader
  input: {output: json_reply}
  expect: programmatic
  why: Many objects are right, and code can parse one and look for the two keys.

- name: The grader for the catchier slogan
  function: choose_grader
  input: {output: catchier_slogan}
  expect: llm_judge
  why: Being memorable is an overall opinion, with no list of criteria.
