- item: Argues soundly
  labelled_by: a model
  min_kappa: 0.6
  answers:
    - {label: PASS, text: Argument 1 is sound.}
    - {label: FAIL, text: Argument 1 is shaky.}
    - {label: PASS, text: Argument 2 is sound.}
    - {label: FAIL, text: Argument 2 is shaky.}
    - {label: PASS, text: Argument 3 is sound.}
    - {label: FAIL, text: Argument 3 is shaky.}
    - {label: PASS, text: Argument 4 is sound.}
    - {label: FAIL, text: Argument 4 is shaky.}
    - {label: PASS, text: Argument 5 is sound.}
    - {label: FAIL, text: Argument 5 is shaky.}
    - {label: PASS, text: Argument 6 is sound.}
    - {label: FAIL, text: Argument 6 is shaky.}
    - {label: PASS, text: Argument 7 is sound.}
    - {label: FAIL, text: Argument 7 is shaky.}
    - {label: PASS, text: Argument 8 is sound.}
    - {label: FAIL, text: Argument 8 is shaky.}
