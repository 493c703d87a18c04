# Laid over the lite preset when --init is given: a gentler rate, and the user's photos mostly as they are.
learning_rate: 1.5e-3
data:
  recomposed: 0.25
