"""Two additions to the paper, with no weights: the style's bare paper, and its pen's hue. Both expect dark ink."""

import torch.nn.functional as F
from torch import Tensor

from synthgen.models.network.layers import enlarge_image, resize

HUE_STRIDE = 32
CONTRAST_GAIN = 8  # keeps cubed contrasts within the range of half precision
LINE_SHARE = 0.1  # of the whole line's hue, which then fills the gaps between words
GREY = 5e-3  # what a blank style falls back on


def close_ink(image: Tensor, stride: int, window: int) -> Tensor:
    """The image at `stride` with its writing closed away, so that AttnPixamp cannot sample a blob of ink."""
    brightest = F.max_pool2d(resize(image, 1, 2), stride // 2)  # averaging all the way would grey dense writing
    dilated = F.max_pool2d(brightest, window, 1, window // 2)
    return -F.max_pool2d(-dilated, window, 1, window // 2)


def pen_tint(image: Tensor, paper: Tensor, stride: int) -> Tensor:
    """How much of each colour the nearby ink takes from `paper`, with a mean of 1, at the image's size.

    A small network learns a pen's width and darkness long before its hue; tinted, it has any hue from the first step.
    """
    contrast = (paper - resize(image, 1, stride)).relu() * CONTRAST_GAIN
    darkness = contrast.mean(1, keepdim=True)
    taken = resize(contrast * (darkness * darkness), stride, HUE_STRIDE)  # the darkest marks count most
    taken = taken + LINE_SHARE * taken.mean((2, 3), keepdim=True) + GREY
    return enlarge_image(taken / taken.mean(1, keepdim=True), HUE_STRIDE)
