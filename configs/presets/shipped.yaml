# The recipe of the model in models/shipped. Its card names the data.
preset: lite
steps: 6000
data:
  shuffled: 0.1
  recomposed: 0.9
validation:
  share: 0.03
  every: 500
