title: A structured verdict
order: 6
function: [parse_verdict, judge_answer]
hints:
  - function: parse_verdict
    text: >-
      Treat finding the JSON objects and deciding which of them count as two separate steps.
  - function: parse_verdict
    text: >-
      A regular expression can't tell where an object ends, because a reason may hold braces. The
      json module can: look up JSONDecoder.raw_decode.
  - function: parse_verdict
    text: >-
      At each "{" in the reply, try json.JSONDecoder().raw_decode(reply, index) and skip a
      ValueError. Keep the objects that count. If their verdicts make a set of exactly one, return
      the first.
