- name: A good answer
  function: judge_answer
  input: &returns
    question: How long do I have to return an order?
    answer: You have 30 days from delivery, and you need the receipt.
    must_include: [30 days, receipt]
    must_not: [90 days]
  expect: {verdict: PASS, reason: Meets the criteria.}
  why: It has 2 of 2 required phrases, and not the forbidden one.

- name: A forbidden claim
  function: judge_answer
  input: {<<: *returns, answer: "30 days with a receipt, or 90 days if you ask nicely."}
  expect: {verdict: FAIL, reason: Says 90 days.}
  why: It has 2 of 2 required phrases, but also the forbidden one.

- name: Bare JSON
  function: parse_verdict
  input: {reply: '{"verdict": "FAIL", "reason": "Wrong window."}'}
  expect: {verdict: FAIL, reason: Wrong window.}
  why: One object, and it counts.

- name: In a code fence
  function: parse_verdict
  input:
    reply: |
      ```json
      {
        "verdict": "pass",
        "reason": "States the window."
      }
      ```
  expect: {verdict: PASS, reason: States the window.}
  why: One object counts, and its verdict goes into capitals.

- name: In prose, with other braces
  function: parse_verdict
  input: {reply: 'About {answer}: {"verdict": "FAIL", "reason": "Leaves {name} unfilled."} Bye!'}
  expect: {verdict: FAIL, reason: "Leaves {name} unfilled."}
  why: Of the three opening braces, only the second starts valid JSON.

- name: A refusal that mentions PASS
  function: parse_verdict
  input: {reply: I can't give this a PASS.}
  expect: &unreadable {verdict: UNREADABLE, reason: ""}
  why: There is no object.

- name: Cut off
  function: parse_verdict
  input: {reply: '{"verdict": "PASS", "reason": "It says th'}
  expect: *unreadable
  why: The object never closes, so it is not valid JSON.

- name: A score is not a verdict
  function: parse_verdict
  input: {reply: '{"score": 8, "reason": "Good."}'}
  expect: *unreadable
  why: The one object has no verdict, so none counts.

- name: The model changes its mind
  function: parse_verdict
  input: {reply: '{"verdict": "PASS", "reason": "Fine."} Wait. {"verdict": "FAIL", "reason": "No."}'}
  expect: *unreadable
  why: Two objects count, and they disagree.
