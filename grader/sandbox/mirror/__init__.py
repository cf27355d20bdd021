"""Keeping each list, dict, set, array or provided object alike in a check and in a child.

Such an object crosses once, as a copy, and from then on as a number. So parts that were one object
stay one, also in a cycle. Before either side speaks, it looks at its copies, and its message
carries an update with what has changed. An object is dropped on both sides once either of them
can no longer reach it.

Suites, properties and students' tests have a mirror. A plain case needs none, since nothing there
looks at an object twice.

table       the objects by number, and finding those that have changed or can be dropped
batches     seeing at once that many small containers are unchanged
entries     one object: whether it has changed, and how a change is told and made
shapes      taking each type of container apart, and filling it again
wholes      arrays, frames and streams, which are sent whole when they change
views       arrays that share memory
reachable   finding the objects that only the mirror still holds
updates     what an update holds, and what a mirror asks of its side
writing     writing an update
reading     making an update here, although it may be forged
history     what the objects held at an earlier call, for a failure to show
patches     repeating a test's patches and seeds in the child
"""

import gc
from collections.abc import Sequence
from typing import Any

from grader.errors import GradeError
from grader.sandbox.mirror.reading import UpdateReader
from grader.sandbox.mirror.table import EntryTable
from grader.sandbox.mirror.updates import Export, Side, Update
from grader.sandbox.mirror.writing import UpdateWriter
from grader.values import wire
from grader.values.wire import Flat


class Mirror:
    """Flattens and revives the values of one side, so that their parts keep their identity."""

    def __init__(self, side: Side, is_childs: bool) -> None:
        self._side = side
        self.table = EntryTable(is_childs)
        self._is_busy = False  # hashing a key may ask the other side, in the middle of an update

    def send(
        self, values: Sequence[Any], export: Export, export_changed: Export
    ) -> tuple[list[Flat], Flat]:
        """Return the values' flat forms, and the update that they need, or None.

        `export_changed` is for what only a change leads to. If this raises, nothing counts as sent.
        """
        if not self.table.by_number and wire.SCALARS.issuperset(map(type, values)):
            return list(values), None
        was_busy, self._is_busy, collects = self._is_busy, True, gc.isenabled()
        gc.disable()  # on a large structure, collecting would take longer than all the rest
        writer = UpdateWriter(self.table, self._side, export)
        try:
            changed = [] if was_busy else self.table.changed()
            flats = writer.write_values(values)
            if changed:
                writer.write_edits(changed, export_changed)
            dropped = [] if was_busy else self.table.drop_unreachable()
        except BaseException:
            self.table.drop(writer.entries)
            raise
        finally:
            self._is_busy = was_busy
            if collects:
                gc.enable()
        return flats, writer.update(dropped)

    def receive(self, flats: Sequence[Flat], update: Flat) -> list[Any]:
        """Make the other side's update, and return the values that came with it.

        Any flaw in either is a WireError.
        """
        was_busy, self._is_busy, collects = self._is_busy, True, gc.isenabled()
        gc.disable()
        reader = UpdateReader(self.table, self._side)
        try:
            if update is None:
                return [reader.revive(flat) for flat in flats]
            return reader.read(Update(*update), flats)
        except (wire.WireError, MemoryError, GradeError):
            raise
        except Exception as error:
            raise wire.Garbled from error
        finally:
            self._is_busy = was_busy
            if collects:
                gc.enable()
