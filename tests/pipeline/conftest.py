import shutil
from types import SimpleNamespace

import pytest
from jobs import GENERATE, Faults, Run, contents
from tools import program, unshared

SHORT_TEXTS = ["今天天气很好", "Hello 你好", "一二三，。", "学习 2024", "山高水长", "<script>", "明月几时有"]


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    """A cheap job of six shards, the last one short."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "text.txt").write_text("\n".join(SHORT_TEXTS), encoding="utf-8")
    settings = f"n: 330\nshard_size: 60\nrenderer: paint\nheight: 32\nworkers: 2\ntext: {folder}/text.txt\n"
    (folder / "job.yaml").write_text(settings)
    return folder / "job.yaml"


@pytest.fixture(scope="session")
def generate(config):
    return lambda out, *flags, **options: Run([*GENERATE, "--config", config, "--out", out, *flags], **options)


@pytest.fixture(scope="session")
def reference(generate, tmp_path_factory):
    """The unbroken run that all broken ones must equal. Its working folder holds traps for the workers' imports."""
    here = tmp_path_factory.mktemp("trainer")
    for name in ("models", "pipeline", "configs"):
        (here / name).mkdir()
        (here / name / "__init__.py").write_text("raise ImportError('the user\\'s own package')")
    run = generate("out", cwd=here)
    stderr = run.finish()
    return SimpleNamespace(
        out=here / "out", contents=contents(here / "out"), stderr=stderr, litter=list(run.scratch.iterdir())
    )


@pytest.fixture
def copy(reference, tmp_path):
    return shutil.copytree(reference.out, tmp_path / "copy")


@pytest.fixture
def faults(tmp_path):
    faults = Faults(tmp_path / "faults")
    yield faults
    faults.clear("hold-workers", "hold-writer")


@pytest.fixture(scope="session")
def network_run(tmp_path_factory):
    """One text through the shipped model, with sample 5 coming out blank, traced with loopback as the only network."""
    folder = tmp_path_factory.mktemp("network")
    (folder / "text.txt").write_text("天气很好", encoding="utf-8")
    faults = Faults(folder / "faults")
    faults.set("blank", 5)
    flags = ["--n", 100, "--shard-size", 25, "--text", folder / "text.txt"]
    trace = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,bind,sendto,sendmsg,sendmmsg", "-o"]
    command = [*trace, folder / "trace", *GENERATE, *flags, "--workers", 2, "--device", "cpu", "--out", folder / "out"]
    # synthgen must silence its dependencies itself, whatever this test run has set.
    env = {key: value for key, value in faults.env.items() if not key.startswith(("RAY_", "ORT_", "AWS_"))}
    isolated = unshared("net", f'{program("ip")} link set lo up && exec "$@"', *command)
    stderr = Run(isolated, env | {"HOME": str(folder)}).finish()
    return SimpleNamespace(out=folder / "out", flags=flags, trace=folder / "trace", faults=faults, stderr=stderr)
