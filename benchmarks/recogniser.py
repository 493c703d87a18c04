"""The small CTC recogniser of downstream.py. It sees the data as generated, without augmentation."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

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
    layers += [nn.Conv2d(96, 256, (HEIGHT // 8, 1), bias=False), nn.BatchNorm2d(256), nn.ReLU()]
    reader = nn.Conv2d(256, classes, 1)
    assert reader.bias is not None
    reader.bias.data[0] = math.log(3 * classes)  # most frames are blank; learning that alone would take long
    return nn.Sequential(*layers, reader, nn.Flatten(2))  # (B, classes, W / 8)


def train_recogniser(lines: Sequence[Line], alphabet: Sequence[str], steps: int) -> nn.Module:
    torch.manual_seed(0)
    lines = sorted(lines, key=lambda line: line.pixels.shape[1])
    codes = {letter: code for code, letter in enumerate(alphabet, 1)}
    net = build(len(alphabet) + 1).to(DEVICE).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.2)
    for _ in range(steps):
        # Lines of like width, so that little of a batch is padding.
        picks = torch.randint(len(lines), ()) + torch.randint(len(lines) // 8 + 1, (BATCH,)) - len(lines) // 16
        batch = [lines[index] for index in picks.abs().clamp(max=len(lines) - 1)]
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
def share_read(net: nn.Module, lines: Sequence[Line], alphabet: Sequence[str]) -> float:
    """Of the labels' letters that are in the alphabet, the share that is read, in order."""
    right = total = 0
    for line in lines:
        read = [alphabet[code - 1] for code in net(stacked([line]))[0].argmax(0).unique_consecutive() if code]
        truth = [letter for letter in line.label if letter in alphabet]
        right += sum(block.size for block in SequenceMatcher(None, truth, read, autojunk=False).get_matching_blocks())
        total += len(truth)
    return right / total
