"""The two-stage network (Fig. 1, Eq. 9): APRNet, and its ablations in Fig. 13 to 16."""

from torch import Tensor, nn

from synthgen.configs.network import NetworkSettings
from synthgen.models.network.banks import ContentFeatures, StyleFeatures
from synthgen.models.network.encoder import Encoder
from synthgen.models.network.layers import enlarge_image, resize
from synthgen.models.network.pen import close_ink, pen_tint
from synthgen.models.network.pixamp import AttnPixamp
from synthgen.models.network.pixymod import PixyMod


class APRNet(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        fold = settings.fold
        self.settings, self.coarse_stride = settings, 2 * fold
        self.content_encoder = Encoder(settings, content=True)
        self.style_encoder = Encoder(settings, content=False)
        # A 1×1 convolution of the pixel-unshuffled skeleton. The projections that follow supply its bias.
        self.skeleton_map = nn.Conv2d(1, settings.skeleton_width, fold, fold, bias=False)
        self.coarse: AttnPixamp | PixyMod
        if settings.variant in ("pixymod-pixamp", "aprnet"):
            self.coarse = AttnPixamp(settings, self.coarse_stride)
        else:
            self.coarse = PixyMod(settings, self.coarse_stride, fold=1)
        self.fine = PixyMod(settings, fold, fold)

    def forward(self, skeleton: Tensor, style: Tensor) -> Tensor:
        content_bank = ContentFeatures(skeleton, self.skeleton_map, self.content_encoder(skeleton))
        stride, window = self.coarse_stride, self.settings.closing_window
        paper = close_ink(style, stride, window) if window > 1 else resize(style, 1, stride)
        style_bank = StyleFeatures(paper, self.style_encoder(style))
        strokes = self.fine(content_bank, style_bank)
        if self.settings.pen_tint:
            strokes = strokes * pen_tint(style, paper, stride)
        return strokes + enlarge_image(self.coarse(content_bank, style_bank), stride)  # Eq. 9
