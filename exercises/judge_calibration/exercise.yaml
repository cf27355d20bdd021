title: Calibrate a judge
order: 7
function: [confusion_matrix, raw_agreement, cohens_kappa, calibrate]
hints:
  - function: confusion_matrix
    text: >-
      The matrix's labels are set(human) | set(judged), and every cell starts at 0.
  - function: cohens_kappa
    text: >-
      Chance is how often the two would agree if each shuffled their own labels. Each rater has
      their own shares, so count the two lists apart.
  - function: cohens_kappa
    text: >-
      chance = sum over the labels of (human.count(label) / n) * (judged.count(label) / n). Return
      None before you divide if it is 1.
  - function: calibrate
    text: >-
      Test `kappa is None`: a kappa of 0.0 is a result.
  - function: raw_agreement
    text: >-
      zip(human, judged) gives the two labels of each item. Count where they are equal.
