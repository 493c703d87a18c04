"""The real trainer at toy size, in this process."""

import json
import logging

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file, save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from toy_training import contents, toy_settings, write_photos

from synthgen import Renderer
from synthgen.configs.errors import UserError
from synthgen.configs.network import NETWORK_PRESETS, VARIANTS
from synthgen.configs.train import PRESET_FOLDER, load_train_settings
from synthgen.models.folder import ModelFolder
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.examples import Batch
from synthgen.models.training.run_folder import read_record
from synthgen.models.training.trainer import Trainer, train
from synthgen.renderers.styles.synthetic import SyntheticStyles

CPU = DistributedContext(torch.device("cpu"))


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos") / "我的 [photos]")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, photos):
    changes = {"steps": 80, "log_every": 20, "learning_rate": 0.01, "evaluation": {"measure": "psnr"}}
    settings = toy_settings(tmp_path_factory.mktemp("finished"), photos, validation={"every": 10}, **changes)
    train(settings)
    return settings


def random_batch():
    return Batch((torch.rand(2, 1, 32, 64) > 0.9).float(), torch.rand(2, 3, 32, 64), torch.rand(2, 3, 32, 64))


def test_a_run_learns_and_explains_itself(finished):
    folder = finished.run_folder
    rows = [json.loads(row) for row in (folder / "log.jsonl").read_text().splitlines()]
    losses = [row["content"] for row in rows if row["kind"] == "train"]
    held_out = [row["psnr"] for row in rows if row["kind"] == "validation"]
    assert len(losses) == 4 and held_out[-1] > held_out[0] + 1
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert [event.value for event in events.Scalars("train/content")] == pytest.approx(losses)
    assert (folder / "samples/step-0000080.png").is_file()
    assert load_train_settings(folder / "config.yaml", out=folder) == finished
    assert json.loads((folder / "evaluation.json").read_text())["figures"]["psnr"]["samples"] == 3


def test_the_model_is_the_average_and_renders(finished):
    checkpoint = load_file(finished.run_folder / "checkpoint.safetensors")
    weights = load_file(finished.run_folder / "model.safetensors")
    assert all(torch.equal(tensor, checkpoint[f"weights/average.{name}"]) for name, tensor in weights.items())
    assert not all(torch.equal(tensor, checkpoint[f"weights/network.{name}"]) for name, tensor in weights.items())
    skeleton = torch.eye(32, 50, dtype=torch.uint8).numpy()
    assert Renderer(finished.run_folder).render(skeleton, SyntheticStyles(32).image(0)).shape == (32, 50, 3)


def test_the_model_folder_holds_the_model_and_no_photo_or_path(finished, photos):
    files = contents(finished.run_folder / "model")
    assert set(map(str, files)) == {"model.json", "model.safetensors", "model.onnx", "model-half.onnx"}
    assert not any(photos.parent.name.encode() in content for content in files.values())
    assert ModelFolder.open(finished.run_folder / "model").digest == ModelFolder.open(finished.run_folder).digest


def test_a_fresh_volume_counts_as_empty(tmp_path):
    (tmp_path / "lost+found").mkdir()
    assert read_record(tmp_path) is None


def test_the_same_command_leaves_a_finished_run_alone(finished):
    before = contents(finished.run_folder)
    train(finished)
    assert contents(finished.run_folder) == before


def test_another_run_is_never_overwritten(finished, tmp_path):
    before = contents(finished.run_folder)
    with pytest.raises(UserError, match="steps was 80, now 81"):
        train(finished.model_copy(update={"steps": 81}))
    with pytest.raises(UserError, match="other --styles"):
        train(finished.model_copy(update={"styles": (write_photos(tmp_path, first=20),)}))
    with pytest.raises(UserError, match="other --init"):
        train(finished.model_copy(update={"init": finished.run_folder}))
    with FileLock(finished.run_folder / ".run.lock"), pytest.raises(UserError, match="Another process"):
        train(finished)
    assert contents(finished.run_folder) == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("thesis.txt", "mine", "not a training run"),
        ("config.yaml", "mine", "not a training run"),
        ("run.json", "[]", "not synthgen's"),
        ("run.json", '{"format_version": 99}', "newer"),
    ],
)
def test_a_foreign_folder_is_refused_untouched(tmp_path, photos, name, content, message):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text(content)
    with pytest.raises(UserError, match=message):
        train(toy_settings(tmp_path, photos))
    assert [(path.name, path.read_text()) for path in (tmp_path / "run").iterdir()] == [(name, content)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"init": "nowhere"}, "does not exist"),
        ({"init": "shipped"}, "network.height 64, not 32"),
        ({"evaluation": {"ink": "nowhere.pot"}}, "nowhere.pot"),
        ({"loss": {"perceptual": {"weight": 1, "weights": "nowhere"}}}, "nowhere"),
        ({"network": "lite"}, "toy.yaml: network"),
        ({"learning_rat": 1}, "did you mean 'learning_rate'"),
        pytest.param(
            {"device": "cuda"}, "no usable GPU", marks=pytest.mark.skipif(torch.cuda.is_available(), reason="has a GPU")
        ),
    ],
)
def test_a_mistake_leaves_nothing_behind(tmp_path, photos, changes, message):
    with pytest.raises(UserError, match=message):
        train(toy_settings(tmp_path, photos, out="runs/mine", **changes))
    assert not (tmp_path / "runs").exists()


def test_weights_that_cannot_be_had_are_an_error(tmp_path, photos, monkeypatch, caplog):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with caplog.at_level(logging.INFO), pytest.raises(UserError, match="Cannot download timm/vgg19"):
        train(toy_settings(tmp_path, photos, loss={"perceptual": {"weight": 1, "backbone": "vgg19"}}))
    assert "Downloading timm/vgg19" in caplog.text

    save_file({"features.0.weight": torch.zeros(64, 3, 3, 3)}, tmp_path / "part.safetensors")
    with pytest.raises(UserError, match="does not hold"):
        train(
            toy_settings(
                tmp_path, photos, loss={"perceptual": {"weight": 1, "weights": f"{tmp_path}/part.safetensors"}}
            )
        )
    assert not (tmp_path / "run").exists()


def test_a_non_finite_loss_stops_the_run_before_the_update(tmp_path, photos):
    state = Trainer(toy_settings(tmp_path, photos), CPU).state
    before = {name: tensor.clone() for name, tensor in state.modules.state_dict().items()}
    batch = random_batch()
    batch.target[0, 0, 0, 0] = torch.inf
    with pytest.raises(UserError, match="not finite at step 1"):
        state.train_step(batch)
    assert all(torch.equal(tensor, before[name]) for name, tensor in state.modules.state_dict().items())


def test_a_batch_in_parts_gives_the_gradient_of_the_whole(tmp_path, photos):
    batch, gradients = Batch(*(torch.cat([tensor, tensor[:1].flip(3)]) for tensor in random_batch())), []
    for at_once in (3, 2):
        adversarial = {"adversarial": {"weight": 1, "width": 4}}
        state = Trainer(toy_settings(tmp_path, photos, crops_at_once=at_once, loss=adversarial), CPU).state
        state.train_step(batch)
        gradients.append(torch.cat([p.grad.flatten() for p in state.modules.parameters() if p.grad is not None]))
    torch.testing.assert_close(*gradients)


def test_a_damaged_checkpoint_is_named(tmp_path, photos):
    settings = toy_settings(tmp_path, photos, learning_rate=1e30, checkpoint_seconds=0)
    with pytest.raises(UserError, match="not finite"):
        train(settings)
    assert not (tmp_path / "run/model.json").exists()
    checkpoint = tmp_path / "run/checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    with pytest.raises(UserError, match=r"checkpoint\.safetensors is damaged"):
        train(settings)


def test_fine_tuning_starts_from_the_shipped_weights_and_inherits_their_pages(photos):
    shipped = ModelFolder.open()
    trainer = Trainer(load_train_settings(styles=[photos], init="shipped"), CPU)
    weights = load_file(shipped.path / "model.safetensors")
    assert all(torch.equal(tensor, weights[name]) for name, tensor in trainer.state.network.state_dict().items())
    assert trainer.pages > shipped.training_pages
    assert trainer.settings.learning_rate < load_train_settings(styles=[photos]).learning_rate


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_row_of_table_1_is_the_paper_preset_and_learns(tmp_path, photos, variant):
    row = load_train_settings(PRESET_FOLDER / f"table1/{variant}.yaml", styles=[photos])
    assert row.network == NETWORK_PRESETS["paper"].model_copy(update={"variant": variant})
    assert (row.data.shuffled, row.data.recomposed, row.validation.by) == (1, 0, "line")
    assert (row.loss.perceptual.backbone, row.loss.perceptual.stages, row.loss.edges) == ("vgg19", 5, 0)

    state = Trainer(toy_settings(tmp_path, photos, network={"variant": variant}, steps=10), CPU).state
    batch = random_batch()
    losses = [state.train_step(batch)["content"] for _ in range(5)]
    assert losses[-1] < losses[0]


def test_late_losses_join_at_their_start_in_mixed_precision(tmp_path, photos, pretrained):
    late = {"perceptual": {"weight": 1, "start": 0.25}, "adversarial": {"weight": 1, "start": 0.5, "width": 4}}
    state = Trainer(toy_settings(tmp_path, photos, loss=late, precision="bfloat16"), CPU).state
    assert [set(state.train_step(random_batch())) - {"content", "edges"} for _ in range(3)] == [
        set(),
        {"perceptual"},
        {"perceptual", "adversarial", "discriminator"},
    ]
