import re
import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from synthgen.cli import app

COMMANDS = get_command(app).commands


def help_of(*command):
    return CliRunner().invoke(app, [*command, "--help"], terminal_width=80).stdout


def test_each_summary_is_a_whole_sentence():
    summaries = help_of().partition("Commands:\n")[2].splitlines()
    assert len(summaries) == len(COMMANDS) and all(re.search(r"\w\.$", line) for line in summaries)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_readable_types_and_an_example_that_parses(name):
    text, _, example = help_of(name).partition("Example:")
    assert not re.search(r"<(int|str|float|path|list)", text.partition("Options:")[2])
    program, command, *arguments = shlex.split(example)
    assert (program, command) == ("synthgen", name)
    COMMANDS[name].make_context(name, arguments)
