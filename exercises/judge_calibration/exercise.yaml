title: Calibrate a judge
order: 7
function: [confusion_matrix, raw_agreement, cohens_kappa, calibrate]
hints:
  - Start with the matrix. Its labels are set(human) | set(judged), and every cell starts at 0.
  - >-
    Chance is how often the two would agree if each shuffled their own labels. Each rater has their
    own shares, so count the two lists apart.
  - >-
    chance = sum over the labels of (human.count(label) / n) * (judged.count(label) / n). Return
    None before you divide if it is 1. In calibrate, test `kappa is None`: a kappa of 0.0 is a result.
