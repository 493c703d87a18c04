# APRNet as published, for a GPU. Values marked "chosen" are not in the paper: see docs/paper.md.
preset: paper
data:
  aspect: 3  # 128 x 384
  shuffled: 1.0  # Single Crop alone
  recomposed: 0.0
  balance_sources: false
validation:
  by: line
  share: 0.1  # 9,325 of 93,251 lines
  every: 5000
  crops: 64
loss:
  content: 10.0  # chosen
  edges: 0.0
  perceptual:
    weight: 1.0  # chosen
    backbone: vgg19
    stages: 5
  adversarial:
    weight: 0.5  # chosen
steps: 200000  # chosen, as is all below
batch_size: 16
learning_rate: 2.0e-4
betas: [0.5, 0.999]
max_gradient_norm: 10.0
average_decay: 0.999
log_every: 100
checkpoint_seconds: 300
