- name: Case and outer whitespace don't count
  function: exact_match
  input: {output: " Billing\n", expected: billing}
  expect: true
  why: Both texts are the one word "billing".

- name: Extra words are no exact match
  function: exact_match
  input: {output: not billing, expected: billing}
  expect: false
  why: Two words against one.

- name: A plain statement of the fact
  function: states_fact
  input: {answer: Refunds are accepted within 30 days., fact: 30 days}
  expect: true
  why: One clause. Words 5 and 6 are the fact, and words 1 to 4 hold no negation.

- name: Definitely not 30 days
  function: states_fact
  input: {answer: Definitely not 30 days, fact: 30 days}
  expect: false
  why: The only mention is words 3 and 4, and word 2 is a negation.

- name: 130 days is not 30 days
  function: states_fact
  input: {answer: You have 130 days., fact: 30 days}
  expect: false
  why: The word "130" is not the word "30", so there is no mention.

- name: A negation in another clause
  function: states_fact
  input: {answer: "No, you have 30 days.", fact: 30 days}
  expect: true
  why: The clauses are "No" and "you have 30 days". The second has a mention and no negation.

- name: A negation after the fact
  function: states_fact
  input: {answer: It is 30 days and not 90., fact: 30 days}
  expect: true
  why: The mention is words 3 and 4. The negation is word 6, which is too late to deny it.

- name: The grader for a ticket label
  function: choose_grader
  input: {output: ticket_label}
  expect: exact
  why: One of the three labels is right, so a comparison is enough.

- name: The grader for an apology
  function: choose_grader
  input: {output: apology}
  expect: rubric
  why: There are three fixed criteria, and any wording may meet them, so it takes a reader.
