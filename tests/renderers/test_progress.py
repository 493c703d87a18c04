import io
import sys
import threading

from synthgen.renderers import progress


def test_quick_work_prints_nothing(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    assert list(progress.tracked("abc", "Reading", 3)) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_slow_work_is_reported_without_a_terminal(monkeypatch):
    printed = threading.Event()

    class Log(io.StringIO):
        def flush(self):
            printed.set()

    monkeypatch.setattr(sys, "stderr", log := Log())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress("Hashing", 5_000_000_000, "bytes") as advance:
        assert printed.wait(60)
        advance(5_000_000_000)
    assert log.getvalue() == "Hashing: 0 of 5,000 MB\nHashing: 5,000 of 5,000 MB\n"
