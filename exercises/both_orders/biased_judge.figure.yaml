title: A judge, biased and then fixed
steps:
  - table:
      - [Answer, Text, Truth]
      - [A, "You have 30 days, with a receipt.", right]
      - [B, "Great question! We are proud to give you 90 days, with no receipt.", wrong]
    text: >
      The shop allows returns for 30 days, with a receipt. Our scripted judge has not been
      told that. It is only asked which answer is better.

  - predict:
      question: A is shown first. Which answer does the judge pick?
      options: ["A, the right one", "B, the long and friendly one"]
      answer: 2
      explanation: It has no facts to check, so it goes by what looks like more effort.
    table:
      - [Shown first, Shown second, Pick]
      - [A, long B, B]
    text: The wrong answer wins. Is that down to its slot, or to its length?

  - predict:
      question: Swap them, so that B is shown first. What now?
      options: [B wins again, The pick flips to A]
      answer: 1
      explanation: The length moved with the answer, and the pick followed it.
    table:
      - [Shown first, Shown second, Pick]
      - [A, long B, B]
      - [long B, A, B]
    text: This is verbosity bias. Asking in both orders does nothing against it.

  - predict:
      question: >
        Cut B down to A's length: "You have 90 days, with no receipt." Ask in both orders.
        Who wins?
      options: [A both times, B both times, Whichever is shown first]
      answer: 3
      explanation: With nothing to choose between them, this judge takes the first.
    table:
      - [Shown first, Shown second, Pick]
      - [A, short B, A]
      - [short B, A, B]
    text: >
      This is position bias. The first run alone would have looked like good judgement.
      The swap exposes it, and the verdict is a tie.

  - predict:
      question: Which change makes A win all four runs?
      options:
        - Ask five times, and take the majority
        - Have it check each claim against the policy
        - Ask it for a score from 1 to 10 for each
      answer: 2
      explanation: >
        Repeating or rescaling a biased opinion keeps the bias. Against the policy, A makes
        two true claims and B two false ones, at any length and in either slot.
    bars:
      - {label: "Right picks, by taste", value: 1, out_of: 4}
      - {label: "Right picks, by the policy", value: 4, out_of: 4}
    text: The judge now has something better to go on than looks.

  - predict:
      question: Four out of four. Can you trust it with 40,000 answers?
      options: ["Yes, both biases are gone", Not yet]
      answer: 2
      explanation: >
        That was one question, and we made the fix while looking at it. A real model also
        follows instructions less faithfully than a script.
    text: Label some cases yourself, and measure how often it agrees. That is calibration.
