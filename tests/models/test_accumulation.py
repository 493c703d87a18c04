import torch

from synthgen.configs.train import load_train_settings
from synthgen.models.export import load_network
from synthgen.models.folder import ModelFolder
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.examples import Batch
from synthgen.models.training.state import TrainState


def test_a_batch_taken_crop_by_crop_gives_the_same_gradient(tmp_path):
    torch.manual_seed(0)
    batch = Batch((torch.rand(2, 1, 64, 128) < 0.05).float(), *(torch.rand(2, 2, 3, 64, 128) * 2 - 1))
    gradients = []
    for at_once in (1, 2):
        network = load_network(ModelFolder.open(None))
        settings = load_train_settings(None, styles=[tmp_path], crops_at_once=at_once)
        TrainState(network, settings, DistributedContext(torch.device("cpu"))).train_step(batch)
        gradients.append(torch.cat([weight.grad.flatten() for weight in network.parameters()]))
    assert (gradients[0] - gradients[1]).norm() < 1e-3 * gradients[0].norm()
