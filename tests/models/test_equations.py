import pytest
import torch
import torch.nn.functional as F
from agreement import random_network
from literal_network import LiteralAPRNet, mod_conv

from synthgen.configs.network import NETWORK_PRESETS, VARIANTS, NetworkSettings
from synthgen.models.network.build import build_network
from synthgen.models.network.modconv import EPSILON, ModConv, ScaledFeatures
from synthgen.models.network.pen import close_ink, pen_tint


def sized(preset, **changes):
    return NetworkSettings(**{**NETWORK_PRESETS[preset].model_dump(), **changes})


def inputs(height, tiles=2, batch=2):
    noise = torch.rand(batch, 4, height, tiles * height, generator=torch.Generator().manual_seed(0))
    return (noise[:, :1] < 0.1).float(), noise[:, 1:] * 2 - 1


@pytest.mark.parametrize("variant", VARIANTS[1:])
@pytest.mark.parametrize("preset", NETWORK_PRESETS)
def test_the_factored_network_equals_the_literal_equations(preset, variant):
    thin = {"encoder_widths": (4, 5, 6, 7), "skeleton_width": 9, "modconv_widths": (8, 6, 5)}
    network = random_network(sized(preset, variant=variant, height=64, **thin)).double()
    skeleton, style = (tensor.double() for tensor in inputs(64))
    with torch.no_grad():
        torch.testing.assert_close(
            network(skeleton, style), LiteralAPRNet(network)(skeleton, style), atol=1e-10, rtol=0
        )


@pytest.mark.parametrize("preset", NETWORK_PRESETS)
def test_each_preset_equals_them_at_its_own_size(preset):
    network = random_network(NETWORK_PRESETS[preset])
    pair = inputs(NETWORK_PRESETS[preset].height, tiles=1, batch=1)
    with torch.no_grad():
        torch.testing.assert_close(network(*pair), LiteralAPRNet(network)(*pair), atol=2e-5, rtol=0)


def test_the_paper_preset_has_the_papers_sizes():
    network = build_network(NETWORK_PRESETS["paper"])
    levels = network.style_encoder(torch.zeros(1, 3, 128, 128))
    assert [level.features.shape[1:3] for level in levels] == [(32, 64), (64, 32), (128, 16), (256, 16)]
    pixamp = network.coarse
    assert (pixamp.query.conv.in_channels, pixamp.key.conv.in_channels) == (736, 480)
    assert (pixamp.samples, pixamp.spacing, network.coarse_stride) == (5, 4, 2)
    assert len(network.fine.styles) == len(network.fine.layers) + 1


def test_modconv_equals_equations_5_and_6_at_one_pixel():
    torch.manual_seed(0)
    weight, content, style = torch.randn(2, 3, 3, 3), torch.randn(1, 3, 5, 5), torch.randn(1, 3, 5, 5)
    around = (0, slice(None), slice(1, 4), slice(2, 5))
    u = (weight[1] * style[around] * content[around]).sum()
    sigma = ((weight[1] ** 2 * style[around] ** 2).sum() + EPSILON).sqrt()
    torch.testing.assert_close(mod_conv(weight, content, style)[0, 1, 2, 3], u / sigma)


def test_one_denominator_a_cell_is_exact_for_an_even_style():
    torch.manual_seed(0)
    layer, content, style = ModConv(3, 4, per_pixel=False), torch.randn(1, 3, 8, 8), torch.randn(1, 3, 1, 1)
    by_cell = layer(ScaledFeatures(content, 1.0, 4), style.expand(1, 3, 2, 2)).modulated(torch.ones(()))
    by_pixel = F.leaky_relu(mod_conv(layer.conv.weight, content, style.expand(1, 3, 8, 8)), 0.2)
    torch.testing.assert_close(by_cell[..., 1:-1, 1:-1], by_pixel[..., 1:-1, 1:-1])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("preset", NETWORK_PRESETS)
def test_every_weight_of_every_variant_learns(preset, variant):
    network = random_network(sized(preset, variant=variant, height=32)).train()
    skeleton, style = inputs(32, batch=1)
    optimizer = torch.optim.SGD(network.parameters(), 1e-3)
    before = F.mse_loss(network(skeleton, style), style)
    before.backward()
    optimizer.step()
    assert F.mse_loss(network(skeleton, style), style) < before
    assert [name for name, weight in network.named_parameters() if weight.grad is None or not weight.grad.any()] == []


def test_thick_dense_writing_leaves_no_blob():
    style = torch.full((1, 3, 64, 128), 0.8)
    for left in range(24, 100, 14):
        style[:, :, 8:56, left : left + 10] = -0.9

    def darkest(**changes):  # a new network's output is AttnPixamp's alone
        return build_network(sized("lite", **changes))(torch.zeros(1, 1, 64, 128), style).min().item()

    assert darkest() == pytest.approx(0.8, abs=1e-4)
    assert darkest(closing_window=1) < 0


def test_the_tint_is_the_pens_hue_even_across_a_gap_and_grey_without_a_pen():
    blank = torch.full((1, 3, 64, 256), 0.8)
    red = blank.clone()
    red[:, :, 10:50, 10:60:8] = torch.tensor([0.5, -0.7, -0.7]).view(3, 1, 1)
    red = -F.max_pool2d(-red, 3, 1, 1)
    tint, no_tint = (pen_tint(style, close_ink(style, 4, 5), 4) for style in (red, blank))
    for column in (30, 250):
        assert tint[0, :, 32, column].tolist() == pytest.approx([3 / 11, 15 / 11, 15 / 11], abs=0.02)
    torch.testing.assert_close(no_tint, torch.ones_like(blank))


@pytest.mark.parametrize("wrong", [{"height": 48}, {"samples": 4}, {"closing_window": 2}, {"modconv_widths": ()}])
def test_impossible_shapes_are_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        NetworkSettings(**wrong)
