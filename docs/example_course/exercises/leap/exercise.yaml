title: Test a leap year
function: is_leap
student_tests: test_leap.py
