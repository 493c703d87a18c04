import subprocess
import sys

from PIL import Image


def test_preview_draws_a_sheet_and_prints_its_labels(cli, tmp_path):
    (tmp_path / "text.txt").write_text("你好\n", encoding="utf-8")
    (tmp_path / "job.yaml").write_text("n: 1000000\nshard_size: 500\ntext: text.txt\n")
    result = cli("preview", "--n", 3, "--steps", "--config", "job.yaml", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "你好\n" * 3)
    assert Image.open(tmp_path / "preview.png").height == 3 * 70 + 6


def test_a_missing_input_is_one_line_and_leaves_nothing(cli, tmp_path):
    result = cli("preview", "--styles", "nowhere", cwd=tmp_path)
    assert result.returncode == 2 and result.stderr.count("\n") == 1 and "nowhere" in result.stderr
    assert not list(tmp_path.iterdir())


def test_help_loads_no_heavy_library():
    code = "import sys, synthgen.cli; print(*{'numpy', 'pydantic', 'ray', 'torch', 'cv2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "\n"
