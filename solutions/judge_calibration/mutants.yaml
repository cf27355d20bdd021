also_count: [call, default, swap, return]
equivalent:
  - mutant: 'confusion_matrix: sorted({*human, *judged}) -> {*human, *judged}'
    why: Only the order of the keys changes, and the task leaves that open.
  - mutant: 'raw_agreement: paired(human, judged) -> paired(judged, human)'
    why: Either order refuses empty or unequal lists, and finds the same equal pairs.
  - mutant: 'raw_agreement: (h, j) -> (j, h)'
    why: Two labels are equal or not, whichever comes first.
  - mutant: 'cohens_kappa: raw_agreement(human, judged) -> raw_agreement(judged, human)'
    why: Two labels are equal or not, whichever comes first.
  - mutant: 'calibrate: raw_agreement(human, judged) -> raw_agreement(judged, human)'
    why: Two labels are equal or not, whichever comes first.
  - mutant: 'calibrate: cohens_kappa(human, judged) -> cohens_kappa(judged, human)'
    why: Observed and chance agreement both treat the two raters alike.
