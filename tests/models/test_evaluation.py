import json
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import timm
import torch
from PIL import Image
from torchmetrics.image import LearnedPerceptualImagePatchSimilarity
from toy_training import toy_settings, write_photos

from synthgen.commands.evaluate import evaluate as evaluate_command
from synthgen.configs.errors import UserError
from synthgen.configs.evaluate import EvaluateSettings
from synthgen.configs.train import PerceptualSettings
from synthgen.models.evaluation import reading
from synthgen.models.evaluation.evaluator import evaluate
from synthgen.models.evaluation.fidelity import add_faint_writing, ghost, grain_kept, residue, strokes_kept
from synthgen.models.evaluation.metrics import Inception, Lpips, as_batch, distribution_distances, similarity
from synthgen.models.evaluation.report import print_report
from synthgen.models.training.losses import PerceptualLoss
from synthgen.models.training.trainer import train
from synthgen.renderers.styles.synthetic import SyntheticStyles

CPU = torch.device("cpu")


def inked(paper, strokes):
    return np.where(cv2.dilate(strokes, np.ones((3, 3)))[..., None], 30, paper).astype(np.uint8)


@pytest.fixture
def scene():
    """Grainy paper, a skeleton on its left half, and a style that has writing on its right half."""
    paper = np.random.default_rng(0).normal(210, 3, (64, 256, 1)).repeat(3, 2).astype(np.uint8)
    skeleton, writing = np.zeros((2, 64, 256), np.uint8)
    for x in range(10, 110, 25):
        cv2.line(skeleton, (x, 10), (x + 10, 54), 255)
        cv2.circle(writing, (x + 145, 32), 14, 255)
    return paper, skeleton, inked(paper, writing)


def test_fidelity_tells_a_true_render_from_each_kind_of_false_one(scene):
    paper, skeleton, style = scene
    true = inked(paper, skeleton)
    assert strokes_kept(true, skeleton) == 1
    assert ghost(true, style, skeleton) < 0.1
    assert grain_kept(true, style, skeleton) > 0.95

    assert strokes_kept(inked(paper, skeleton * (np.arange(256) > 25)), skeleton) == pytest.approx(0.75)
    assert strokes_kept(paper, skeleton) < 0.8
    assert ghost(inked(cv2.addWeighted(paper, 0.5, style, 0.5, 0), skeleton), style, skeleton) == pytest.approx(
        0.5, 0.1
    )
    assert grain_kept(inked(np.full_like(paper, 210), skeleton), style, skeleton) < 0.1


def test_grain_is_judged_by_its_strength_and_not_its_pixels(scene):
    _, skeleton, style = scene
    for deviation, ratio in ((3, 1), (1.5, 0.5), (6, 0.5)):
        other = np.random.default_rng(1).normal(210, deviation, (64, 256, 1)).repeat(3, 2)
        assert grain_kept(inked(other, skeleton), style, skeleton) == pytest.approx(ratio, abs=0.06)


def test_residue_finds_faint_writing_whichever_way_up(scene):
    paper, skeleton, _ = scene
    marked, marks = add_faint_writing(paper, np.random.default_rng(0))
    assert 4 <= np.abs(marked.astype(int) - paper).max() <= 30
    for copy in (marked, marked[::-1], marked[:, ::-1], marked[::-1, ::-1]):
        assert residue(inked(copy, skeleton), marks, skeleton) > 0.15
    assert residue(inked(paper, skeleton), marks, skeleton) < 0.05


def test_psnr_is_the_mean_over_images():
    target = torch.zeros(2, 3, 32, 32)
    errors = torch.tensor([0.2, 0.02])[:, None, None, None]  # a tenth and a hundredth of the range
    assert similarity(target + errors, target)["psnr"] == pytest.approx(30, abs=1e-3)
    assert similarity(target, target) == {"psnr": 100, "ssim": pytest.approx(1)}


def test_fid_and_kid_grow_with_the_distance_between_distributions():
    real, same = torch.randn(2, 300, 4, generator=torch.Generator().manual_seed(0))
    near, far = distribution_distances(same, real, 0), distribution_distances(same + 1, real, 0)
    assert near["fid"] < 0.2 and far["fid"] == pytest.approx(4, abs=0.8)
    assert abs(near["kid"]) < 0.2 < 1 < far["kid"]
    assert distribution_distances(same, real, 0) == near


def test_the_pretrained_measures_rank_a_noisy_copy_nearer_than_another_line(pretrained):
    line, other = (np.ascontiguousarray(SyntheticStyles(64).image(index)[:, :96]) for index in (0, 1))
    noisy = (line + np.random.default_rng(0).normal(0, 2, line.shape)).clip(0, 255).astype(np.uint8)
    batches = [as_batch([image], CPU) for image in (line, noisy, other)]
    for distance in (Lpips(CPU), PerceptualLoss(PerceptualSettings())):
        same, near, far = (float(distance(batches[0], batch)) for batch in batches)
        assert same == 0 < near < far
    features = Inception(CPU)([line, noisy, other])
    assert features.shape == (3, 2048)
    assert torch.dist(features[0], features[1]) < torch.dist(features[0], features[2])


def test_lpips_equals_torchmetrics_on_the_same_backbone(pretrained, monkeypatch):
    lpips = Lpips(CPU)
    monkeypatch.setattr("torchvision.models.vgg16", lambda **options: SimpleNamespace(features=lpips.features))
    ours, real = (as_batch([SyntheticStyles(64).image(i)[:, :96] for i in pair], CPU) for pair in ((0, 1), (2, 3)))
    expected = LearnedPerceptualImagePatchSimilarity(net_type="vgg")(ours, real).item()
    assert lpips(ours, real) == pytest.approx(expected, rel=1e-4)


def test_inception_is_fed_as_its_weights_expect(pretrained):
    inception = Inception(CPU)
    square = cv2.resize(SyntheticStyles(64).image(0)[:, :200], (299, 299))
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(inception.network) | {"crop_pct": 1})
    expected = inception.network(transform(Image.fromarray(square))[None])
    torch.testing.assert_close(inception([square]), expected, atol=1e-3, rtol=1e-3)


def test_the_perceptual_loss_taps_five_stages_of_vgg_19(tmp_path):
    from safetensors.torch import save_file

    with torch.device("meta"):
        shapes = timm.create_model("vgg19").features.state_dict()
    save_file({f"features.{name}": torch.zeros(meta.shape) for name, meta in shapes.items()}, tmp_path / "vgg19")
    loss = PerceptualLoss(PerceptualSettings(backbone="vgg19", weights=tmp_path / "vgg19"))
    assert loss.taps == [1, 6, 11, 20, 29]  # relu1_1 to relu5_1
    sizes = [tuple(stage.shape[1:3]) for stage in loss.stages(torch.zeros(1, 3, 32, 32))]
    assert sizes == [(64, 32), (128, 16), (256, 8), (512, 4), (512, 2)]


def test_the_error_rate_counts_characters_and_ignores_their_width():
    assert reading.error_rate(["今天,好", "天"], ["今天， 好", "天气很好"]) == pytest.approx(3 / 8)


@pytest.mark.slow
def test_the_shipped_model_is_measured_in_full(tmp_path, capsys, pretrained):
    evaluate_command(styles=[write_photos(tmp_path)], device="cpu", as_json=True)
    report = json.loads(capsys.readouterr().out)
    figures = report["figures"]
    assert {"psnr", "ssim", "lpips", "fid", "kid", "whole_lines", "ghost_lines", "grain"} < set(figures)
    assert figures["fid"]["samples"] == figures["psnr"]["samples"] == 12
    assert "vgg16" in figures["lpips"]["weights"] and "inception_v3" in figures["fid"]["weights"]
    assert figures["psnr"]["value"] > 18 and figures["whole_lines"]["value"] == 1
    assert figures["ghost_lines"]["value"] == 0
    assert figures["restored_residue"]["value"] < 0.1 and figures["restored_grain"]["value"] > 0.75
    assert figures["character_errors"]["value"] < 0.5
    assert "FID is inflated" in report["notes"][0]


def test_training_pages_are_left_out_even_when_copied_elsewhere(tmp_path, capsys):
    photos = write_photos(tmp_path / "photos")
    model = train(toy_settings(tmp_path, photos, steps=1))
    copy = shutil.copytree(photos, tmp_path / "copy")
    report = evaluate(EvaluateSettings(styles=copy, model=model, measure="psnr"))
    assert (report.style_lines, report.skips["on a training page"]) == (3, 9)
    print_report(report)
    assert "on a training page: 9" in capsys.readouterr().out

    refusals = 0
    for page in copy.iterdir():
        try:
            evaluate(EvaluateSettings(styles=page, model=model, measure="psnr"))
        except UserError as error:
            refusals += "not trained on" in str(error)
    assert refusals == 3
