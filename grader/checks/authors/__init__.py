"""What an author's code meets in a checker, whichever kind of check it belongs to.

code                 importing the exercise's own files, and blaming them for an error
student_modules      what importing one of the student's modules gives
placeholder          what stands for a solution where there is none
figures              the data of what the student's code has drawn
returned             a check that returns False, or a share of its points
no_effect            refusing options and checks that would never count
assertions           the values in a failed `assert`
hypothesis_adapter   every use of Hypothesis's private parts
doctest_refusal      keeping `doctest` from passing with no examples
"""
