"""--out s3://, against SeaweedFS on loopback."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from jobs import build_without_ray, contents, wait_for
from pyarrow import fs
from tools import program

from synthgen.configs.base import load_settings
from synthgen.configs.generate import GenerateSettings

pytestmark = pytest.mark.slow
SERVICES = [f"{name}.port{kind}" for name in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "test", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [identity]}))
    ports = dict(zip(SERVICES, free_ports(len(SERVICES)), strict=True))
    command = [program("weed"), "server", "-s3", "-s3.config=users.json", "-dir=.", "-master.telemetry=false"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    command += ["-volume.max=30", "-volume.minFreeSpace=0", "-filer.localSocket=f.sock", "-s3.localSocket=s.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    env = {key: value for key, value in os.environ.items() if not key.startswith("AWS_")} | {
        "HOME": str(folder),
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def listening():
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3.port"])):
            return True

    with (folder / "log").open("w") as log, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        try:
            wait_for(listening)
            keys = {"access_key": "key", "secret_key": "secret", "region": "us-east-1"}
            client = fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True, **keys)
            client.create_dir("bucket")
            yield SimpleNamespace(env=env, client=client)
        finally:
            server.kill()
            server.wait()


def test_a_bucket_is_verified_repaired_extended_and_exported(s3, cli, config, generate, reference, tmp_path):
    out = "s3://bucket/sets/数据 1"
    prefix = out.removeprefix("s3://")
    fs.copy_files(str(reference.out / "charset.txt"), "bucket/theirs/a.txt", destination_filesystem=s3.client)
    assert "did not write (a.txt)" in generate("s3://bucket/theirs", env=s3.env).finish(code=2)

    begun = build_without_ray(load_settings(GenerateSettings, [config], out=tmp_path / "begun", n=130))
    for file in filter(Path.is_file, begun.rglob("*")):
        fs.copy_files(str(file), f"{prefix}/{file.relative_to(begun)}", destination_filesystem=s3.client)
    with s3.client.open_output_stream(f"{prefix}/lmdb/shard-00001/data.mdb") as file:
        file.write(b"half")
    result = cli("verify", out, env=s3.env)
    assert result.returncode == 1 and result.stdout.startswith("shard-00001: truncated")
    generate(out, env=s3.env).finish()

    copy = tmp_path / "copy"
    copy.mkdir()
    fs.copy_files(prefix, str(copy), source_filesystem=s3.client)
    assert contents(copy) == reference.contents
    assert cli("export", out, "--out", tmp_path / "merged", env=s3.env).stderr.startswith("330 samples")


def test_a_wrong_key_is_a_short_error(s3, generate):
    stderr = generate("s3://bucket/new", env=s3.env | {"AWS_SECRET_ACCESS_KEY": "wrong"}).finish(code=2)
    assert "Cannot write to --out s3://bucket/new" in stderr and len(stderr.splitlines()) == 1
