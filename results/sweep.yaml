# Every method on every task of docs/leaderboard.md, which says what has run. The tasks are in suites/.
tasks: [noise, imbalance]
method: every
set: {ttcl.teacher: [clean, same]}
---
# The same with the labels as given.
tasks: noise
noise: 0
method: every
---
# The stricter test: no clean validation labels, and a control of equal cost.
tasks: noise
valid-labels: noisy
method: every
set: {ttcl.teacher: [clean, same]}
control: true
