- name: A missing phrase
  function: judge_answer
  input: {question: q, answer: It is red., must_include: [red, round], must_not: []}
  expect: {verdict: FAIL, reason: Lacks round.}
  why: It has 1 of 2 required phrases.

- name: No criteria
  function: judge_answer
  input: {question: q, answer: It is red., must_include: [], must_not: []}
  expect: {verdict: PASS, reason: Meets the criteria.}
  why: There is nothing to miss and nothing to avoid.

- name: The model runs long
  function: judge_answer
  input:
    question: q
    answer: No idea.
    must_include: [thirty days from the day of delivery, the original receipt, the unopened box]
    must_not: []
  expect: &unreadable {verdict: UNREADABLE, reason: ""}
  why: 29 characters of preamble, 31 of JSON and a reason of 95 make 155, cut off at 120.

- name: Spaces and extra keys
  function: parse_verdict
  input: {reply: '{"reason": " Too vague. ", "confidence": 0.9, "verdict": " Fail "}'}
  expect: {verdict: FAIL, reason: Too vague.}
  why: Both values lose their spaces, and the third key is dropped.

- name: Inside another object
  function: parse_verdict
  input: {reply: '{"result": {"verdict": "PASS", "reason": "Right."}}'}
  expect: {verdict: PASS, reason: Right.}
  why: Of the two objects, the inner one counts.

- name: Two that agree
  function: parse_verdict
  input: {reply: '{"verdict": "fail", "reason": "One."}{"verdict": "FAIL", "reason": "Two."}'}
  expect: {verdict: FAIL, reason: One.}
  why: Both count and agree, so the first one's reason is kept.

- name: The format is echoed first
  function: parse_verdict
  input: {reply: '{"verdict": "PASS or FAIL", "reason": "..."} So: {"verdict": "FAIL", "reason": "No."}'}
  expect: {verdict: FAIL, reason: No.}
  why: The first verdict is neither PASS nor FAIL, so only the second object counts.

- name: An empty reply
  function: parse_verdict
  input: {reply: ""}
  expect: *unreadable
  why: There is no object.

- name: Not quite JSON
  function: parse_verdict
  input: {reply: "{'verdict': 'PASS', 'reason': 'Right.'}"}
  expect: *unreadable
  why: JSON has no single quotes.

- name: A verdict that is not text
  function: parse_verdict
  input: {reply: '{"verdict": true, "reason": "Right."}'}
  expect: *unreadable
  why: true is not the text PASS.

- name: A blank reason
  function: parse_verdict
  input: {reply: '{"verdict": "PASS", "reason": "  "} {"verdict": "PASS", "reason": "\n"}'}
  expect: *unreadable
  why: One reason is only spaces and the other an empty line, so neither object counts.

- name: A reason that is missing or not text
  function: parse_verdict
  input: {reply: '{"verdict": "PASS"} {"verdict": "PASS", "reason": null}'}
  expect: *unreadable
  why: Neither object has text as its reason.
