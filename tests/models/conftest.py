import os

import pytest

from synthgen.configs.errors import UserError


@pytest.fixture(scope="session")
def pretrained():
    """The ImageNet weights, downloaded once."""
    from synthgen.models.training.pretrained import fetch_weights

    try:
        for architecture in ("vgg16", "inception_v3"):
            fetch_weights(architecture, "")
    except UserError as error:
        (pytest.fail if os.environ.get("SYNTHGEN_REQUIRE_ALL") else pytest.skip)(str(error))
