title: Knowledge check
order: 10
quiz: true
pass_mark: 2
hints:
  - Each question comes from an earlier lesson. Reread the lessons.
  - For each option, work out what figures you would see if it were true.
  - Make up a small set of data that fits the question, and run your earlier solutions on it.
