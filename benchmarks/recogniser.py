"""The small CTC recogniser of downstream.py. It sees the data as generated, without augmentation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torchmetrics.functional.text import char_error_rate

HEIGHT = 32
BATCH = 24
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Line(NamedTuple):
    pixels: Tensor  # (HEIGHT, W), with paper at 0
    label: str


def as_line(image: Image.Image, label: str) -> Line:
    size = (max(HEIGHT, round(image.width * HEIGHT / image.height)), HEIGHT)
    grey = torch.from_numpy(np.array(image.convert("L").resize(size, Image.Resampling.BOX), np.float32))
    return Line((grey.median() - grey) / (grey.std() + 1), label)


def stacked(lines: Sequence[Line]) -> Tensor:
    width = -(-max(line.pixels.shape[1] for line in lines) // 32) * 32  # few distinct shapes train faster
    padded = [nn.functional.pad(line.pixels, (0, width - line.pixels.shape[1])) for line in lines]
    return torch.stack(padded)[:, None].to(DEVICE)


def build(classes: int) -> nn.Module:
    layers: list[nn.Module] = []
    for before, after, stride in ((1, 16, 2), (16, 48, 2), (48, 64, 1), (64, 96, 2), (96, 96, 1)):
        layers += [nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
    layers += [nn.Conv2d(96, 256, (HEIGHT // 8, 1), bias=False), nn.BatchNorm2d(256), nn.ReLU(), nn.Dropout(0.1)]
    return nn.Sequential(*layers, nn.Conv2d(256, classes, 1), nn.Flatten(2))  # (B, classes, W / 8)


def train_recogniser(lines: Sequence[Line], alphabet: Sequence[str], steps: int) -> nn.Module:
    torch.manual_seed(0)
    codes = {letter: code for code, letter in enumerate(alphabet, 1)}
    net = build(len(alphabet) + 1).to(DEVICE).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.2)
    for _ in range(steps):
        batch = [lines[index] for index in torch.randint(len(lines), (BATCH,))]
        images = stacked(batch)
        shifted = nn.functional.pad(images, (left := int(torch.randint(8, ())), 8 - left))
        scores = net(shifted).permute(2, 0, 1).log_softmax(2)
        targets = torch.tensor([codes[letter] for line in batch for letter in line.label])
        frames, lengths = torch.full((BATCH,), len(scores)), torch.tensor([len(line.label) for line in batch])
        optimiser.zero_grad()
        nn.functional.ctc_loss(scores, targets, frames, lengths, zero_infinity=True).backward()
        optimiser.step()
        schedule.step()
    return net.eval()


@torch.no_grad()
def character_accuracy(net: nn.Module, lines: Sequence[Line], alphabet: Sequence[str]) -> float:
    """Punctuation and letters outside the alphabet are dropped from the truth; reading them as letters is an error."""
    codes = (net(stacked([line]))[0].argmax(0).unique_consecutive().tolist() for line in lines)
    read = ["".join(alphabet[code - 1] for code in line if code) for line in codes]
    truth = ["".join(letter for letter in line.label if letter in alphabet) for line in lines]
    return 1 - float(char_error_rate(read, truth))
