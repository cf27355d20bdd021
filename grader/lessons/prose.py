"""YAML that is written to be read by a learner: figures and cards."""

from typing import Any, get_args, get_origin

import yaml
from msgspec import Struct

from grader.exercise.yaml.document import Document, S


class Checked(Struct, frozen=True):
    """A record whose fields must fit together."""

    def problem(self) -> str | None:
        """Say what is wrong with the record, and the remedy. Return None if nothing is."""
        raise NotImplementedError


class ProseDocument(Document):
    """A YAML file whose text stays as it was typed, so that `0.50` keeps its zero.

    Lists are read item by item, so that a problem points at its own line.
    """

    def read(self, node: yaml.Node | None, kind: type[S]) -> S | None:
        record = super().read(node, kind)
        if isinstance(record, Checked) and (problem := record.problem()):
            self.complain(node, problem)
            return None
        return record

    def _field(self, name: str, node: yaml.Node, kind: Any) -> Any:
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        if kind is str:
            if isinstance(node, yaml.ScalarNode):
                return node.value.replace("\xa0", " ").strip()
            self.complain(node, f"expected text in `{name}`. Quote text that holds : [ or {{.")
            return None
        if get_origin(kind) is tuple:
            item_kind = get_args(kind)[0]
            return tuple(self._field(name, item, item_kind) for item in self.items(name, node))
        return super()._field(name, node, kind)

    def items(self, name: str, node: yaml.Node) -> list[yaml.Node]:
        """Return the items of a list. For anything else, complain and return none."""
        if isinstance(node, yaml.SequenceNode):
            return list(node.value)
        self.complain(node, f"expected a list of {name}. Start each item with `- `.")
        return []
