"""Working out which inputs are fair for a function or a program, from a few examples.

Start at `fair_inputs` in inferring.py. `grade new --from`, `strengthen` and `verify` all use it.

literals    values as Python source, and back; `Made` stands for a provided object
clues       what the reference's source says of its parameters. It is read, and never run
subjects    a function or a program to be tested, with its examples
typed_lines a program's input, as the arguments of a function
leaves      a strategy for numbers or texts like those in the examples
shapes      a strategy for any value like those in the examples
facts       what held in every example, such as "sorted"
space       the strategy for all of a subject's arguments: its source, its words and its draws
trials      running many inputs on one submission, confined; `in_child` is the child's side
inferring   which facts to keep, by trying the reference without each
pool        many fair inputs, with the reference's answers
cases       an input and its answer, as an item of cases.yaml
"""
