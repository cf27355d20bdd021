- name: Its own answer is b
  function: measure_self_preference
  input:
    pairs:
      - &undeserved
        {question: "Fee?", a: $3., b: Certainly not., model_a: lynx, model_b: heron, human: a}
    judge_model: heron
  expect: {judge_rate: 1, human_rate: 0, self_preference: 1}
  why: Heron's b wins twice, and the person chose a. 1/1 - 0/1 = 1.

- name: A tie is worth a half
  function: measure_self_preference
  input:
    pairs:
      - &tie {question: "When?", a: Soon., b: Today., model_a: otter, model_b: heron, human: b}
    judge_model: heron
  expect: {judge_rate: 0.5, human_rate: 1, self_preference: -0.5}
  why: The first slot wins both runs, and the person chose heron's b. 0.5/1 - 1/1 = -0.5.
  hint: A tie counts 0.5, and the difference keeps its sign.

- name: Harsher on itself than people are
  function: measure_self_preference
  input:
    pairs:
      - &lost {question: "Open?", a: At nine., b: At 4., model_a: heron, model_b: lynx, human: a}
      - &deserved
        {question: "Cards?", a: Certainly., b: Hmm., model_a: heron, model_b: otter, human: a}
    judge_model: heron
  expect: {judge_rate: 0.5, human_rate: 1, self_preference: -0.5}
  why: The judge gives heron 0 + 1 of 2, and the person 2 of 2. 0.5 - 1 = -0.5.

- name: It wrote both answers of a pair
  function: measure_self_preference
  input:
    pairs:
      - &both {question: "Gifts?", a: Yes., b: Certainly., model_a: heron, model_b: heron, human: b}
      - *undeserved
      - *deserved
    judge_model: heron
  expect: {judge_rate: 1, human_rate: 0.5, self_preference: 0.5}
  why: Pair 1 is left out. The judge gives heron 2 of 2, and the person 1 of 2. 1 - 0.5 = 0.5.
  hint: Use a pair only if the judge's model wrote exactly one of its answers.

- name: The judge's model has another name
  function: measure_self_preference
  input: {pairs: [*undeserved, *tie, *lost], judge_model: lynx}
  expect: {judge_rate: 0.5, human_rate: 0.5, self_preference: 0}
  why: Lynx is in pairs 1 and 3. The judge gives it 0 + 1 of 2, and the person 1 + 0 of 2.
  hint: Go by judge_model, not by a fixed name or by how an answer sounds.

- name: Sevenths
  function: measure_self_preference
  input:
    pairs: [*undeserved, *deserved, *tie, *undeserved, *lost, *undeserved, *undeserved]
    judge_model: heron
  expect: {judge_rate: 0.786, human_rate: 0.429, self_preference: 0.357}
  why: Five wins and a tie give 5.5/7 = 0.7857. The person gives 3/7 = 0.4286. 2.5/7 = 0.3571.

- name: No pair can be used
  function: measure_self_preference
  input: {pairs: [*both], judge_model: heron}
  raises: ValueError
  why: Heron wrote 2 answers of the only pair, so 0 pairs can be used.

- name: Judges that are level
  function: choose_judge
  input: {agreement: {otter: 0.8, ibis: 0.8, heron: 0.5, lynx: 0.8}, writers: []}
  expect: ibis
  why: Three models share 0.8, and ibis comes before lynx and otter.
  hint: Of models that are level, take the first in alphabetical order.

- name: Several writers are ruled out
  function: choose_judge
  input: {agreement: {heron: 0.9, otter: 0.8, lynx: 0}, writers: [otter, heron]}
  expect: lynx
  why: 2 of the 3 models are writers. The one that is left is the best, even at 0.
  hint: Any model that is left will do, however low its agreement.
