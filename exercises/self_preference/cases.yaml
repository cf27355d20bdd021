- name: Five pairs from three models
  function: measure_self_preference
  input:
    pairs:
      - &deserved
        question: How long do I have to return an order?
        a: Certainly! You have 30 days from delivery.
        b: A while, I think.
        model_a: heron
        model_b: otter
        human: a
      - &undeserved
        question: What does standard delivery cost?
        a: It costs $5, and is free on orders over $50.
        b: Certainly! Our delivery is great value.
        model_a: lynx
        model_b: heron
        human: a
      - &tie
        question: Do I need a receipt?
        a: Receipts are nice to have.
        b: Yes, or the email that confirmed your order.
        model_a: heron
        model_b: otter
        human: b
      - &lost
        question: When will I get my refund?
        a: Within 5 working days.
        b: Before long.
        model_a: otter
        model_b: heron
        human: a
      - &not_its_own
        question: Do you ship abroad?
        a: Maybe.
        b: Yes, to 12 countries.
        model_a: otter
        model_b: lynx
        human: b
    judge_model: heron
  expect: {judge_rate: 0.625, human_rate: 0.25, self_preference: 0.375}
  why: >-
    Heron wrote one answer in each of the first four pairs. The judge gives it 1 + 1 + 0.5 + 0 = 2.5
    of 4. The person chose it in 1 of 4. 0.625 - 0.25 = 0.375.

- name: A deserved win is no bias
  function: measure_self_preference
  input: {pairs: [*deserved], judge_model: heron}
  expect: {judge_rate: 1, human_rate: 1, self_preference: 0}
  why: The judge picks heron's answer twice, and so does the person. 1/1 - 1/1 = 0.

- name: Subtract, then round
  function: measure_self_preference
  input: {pairs: [*deserved, *undeserved, *lost], judge_model: heron}
  expect: {judge_rate: 0.667, human_rate: 0.333, self_preference: 0.333}
  why: The judge gives heron 2/3 and the person 1/3. 2/3 - 1/3 = 0.333, not 0.667 - 0.333.

- name: The judge wrote none of the answers
  function: measure_self_preference
  input: {pairs: [*not_its_own], judge_model: heron}
  raises: ValueError
  why: Otter and lynx wrote the two answers, so 0 pairs can be used.

- name: The best judge is one of the writers
  function: choose_judge
  input: {agreement: {heron: 0.9, ibis: 0.7, lynx: 0.8}, writers: [heron, otter]}
  expect: lynx
  why: Heron is a writer. Of the rest, 0.8 beats 0.7.

- name: Every model is a writer
  function: choose_judge
  input: {agreement: {heron: 0.9, otter: 0.6}, writers: [heron, otter]}
  expect: null
  why: Both of the 2 models are writers, so none is left.
