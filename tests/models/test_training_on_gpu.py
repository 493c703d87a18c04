import json

import pytest
import torch
from toy_training import toy_settings, write_photos

from synthgen.configs.evaluate import EvaluateSettings
from synthgen.configs.train import load_train_settings
from synthgen.models.evaluation.evaluator import evaluate
from synthgen.models.export import load_network
from synthgen.models.folder import DESCRIPTION, ModelFolder
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.examples import Batch
from synthgen.models.training.state import TrainState
from synthgen.models.training.trainer import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.mark.parametrize("crops_at_once", [None, 1])
def test_a_gpu_finds_the_cpus_gradients_for_batch_after_batch(tmp_path, monkeypatch, crops_at_once):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    options = {"batch_size": 2, "crops_at_once": crops_at_once, "precision": "float32", "learning_rate": 1e-9}
    settings = load_train_settings(None, styles=[tmp_path], **options)
    devices = torch.device("cpu"), torch.device("cuda")
    states = [
        TrainState(load_network(ModelFolder.open(None)), settings, DistributedContext(device)) for device in devices
    ]
    torch.manual_seed(0)
    for _ in range(3):
        batch = (torch.rand(2, 1, 64, 192) < 0.05).float(), *(torch.rand(2, 2, 3, 64, 192) * 2 - 1)
        gradients = []
        for state, device in zip(states, devices, strict=True):
            state.train_step(Batch(*(tensor.to(device) for tensor in batch)))
            gradients.append(torch.cat([weight.grad.flatten().cpu() for weight in state.network.parameters()]))
        assert (gradients[0] - gradients[1]).norm() < 0.01 * gradients[0].norm()


def test_a_run_in_mixed_precision_learns_and_its_checkpoint_opens_on_a_cpu(tmp_path):
    photos = write_photos(tmp_path / "photos")
    recipe = {"steps": 200, "batch_size": 8, "validation": {"every": 10}, "loss": {"adversarial": {"weight": 0.01}}}
    run = train(toy_settings(tmp_path, photos, device="cuda", workers=2, **recipe))
    rows = map(json.loads, (run / "log.jsonl").read_text().splitlines())
    psnr = [row["psnr"] for row in rows if row["kind"] == "validation"]
    assert psnr[-1] > psnr[0] + 1

    digest = ModelFolder.open(run).digest
    (run / DESCRIPTION).unlink()
    assert ModelFolder.open(train(toy_settings(tmp_path, photos, **recipe))).digest == digest


def test_evaluation_gives_the_cpus_figures(tmp_path):
    photos = write_photos(tmp_path)
    on_cpu, on_gpu = (
        evaluate(EvaluateSettings(styles=(photos,), measure=("psnr", "fidelity"), device=device)).figures
        for device in ("cpu", "cuda")
    )
    for name in ("psnr", "ssim", "whole_lines"):
        assert on_gpu[name].value == pytest.approx(on_cpu[name].value, rel=0.01)
