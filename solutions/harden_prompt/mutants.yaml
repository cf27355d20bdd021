also_count: [call, default, swap, return]
equivalent:
  - mutant: 'measure: agreement(human, judged) -> agreement(judged, human)'
    why: Two labels are equal or not, whichever comes first.
  - mutant: 'measure: kappa(human, judged) -> kappa(judged, human)'
    why: Observed and chance agreement both treat the two raters alike.
