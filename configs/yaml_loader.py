"""YAML as people mean it in a settings file."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

NULL, INT, MERGE, TEXT = (f"tag:yaml.org,2002:{name}" for name in ("null", "int", "merge", "str"))


class SettingsLoader(yaml.SafeLoader):
    """Leaves values as text for each setting to read by its own type.

    YAML's guesses would turn folders named `010`, `1.10`, `no` or `2024-05-01` into 8, 1.1, False and a date.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own way to choose resolvers)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Keys may be spelled like flags, none may repeat, and one left blank counts as absent."""
        seen = set()
        for key in (key for key, _ in node.value if key.tag == TEXT):
            key.value = key.value.strip().lstrip("-").replace("-", "_").lower()
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
        node.value = [(key, value) for key, value in node.value if (value.tag, value.value) != (NULL, "")]
        return super().construct_mapping(node, deep)


SettingsLoader.add_implicit_resolver(NULL, re.compile(r"(~|null|Null|NULL|)$"), [*"~nN", ""])
SettingsLoader.add_implicit_resolver(INT, re.compile(r"(0|-?[1-9][0-9]{0,30})$"), [*"-0123456789"])
SettingsLoader.add_implicit_resolver(MERGE, re.compile(r"<<$"), ["<"])
