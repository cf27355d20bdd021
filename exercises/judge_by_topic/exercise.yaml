title: Where can the judge be trusted?
order: 12
function: lower_bound
data: verdicts.csv
process: submission
hints:
  - A comparison is True or False, and sum() counts the Trues.
  - For counts, go through the rows once. counts.get(topic, (0, 0)) gives a new topic its start.
  - function: lower_bound
    text: Work out the spread first, on a line of its own. The + Z**2 / 4 is inside the square root.
