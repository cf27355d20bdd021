judge_trust:
  tries: 10 per day
  published: yes
