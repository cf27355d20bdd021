title: Rewrite a judge's prompt
order: 9
function: compare_versions
hints:
  - >-
    Run `python rewrite_prompt.py` in the exercise's folder after each edit. Above the table it says
    what the judge understood of each version.
  - >-
    Write V2 afresh, since V1 asks for a scale. CRITERIA and FACTS_ONLY each hold only what is new.
  - >-
    Give each instruction a short sentence of its own. Say what the reply is made of, what an answer
    must mention, what it must not promise, and which two things to ignore.
  - >-
    For BLAME, forget both verdicts and hold each answer against the three criteria yourself. Then
    see who got it right. Is there a similar answer with the opposite label?
