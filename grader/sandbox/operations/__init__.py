"""What a feature may ask of a child, beyond Python's own operators: one typed record for each.

Both sides import these modules, so they use no library but the standard one. The grader passes a
record to `Session.perform`. In the child it reaches the function that is marked `@handles(Record)`,
in a module that child/features.py lists.

doctests        running examples one at a time
modules         a module's names, `runpy`, importing again, and replacing provided names
notebook        otter's questions, and figures
patches         repeating a test's patches and seeds
programs        running the file as a program
rules           reading the source for a rule, and watching a recursion
student_tests   running a student's tests, and what those may ask of an implementation
"""

from typing import Any, ClassVar, Generic, TypeVar, cast

Value = TypeVar("Value")


class Operation(Generic[Value]):
    """The base of each record: a dataclass whose fields cross as the arguments of a call do."""

    tag: ClassVar[str]  # its name in an `Operate` message
    # A step is traced, and a failure shows it as a call, with every field but the first.
    is_step: ClassVar[bool] = False
    # A chore is not listed among what a check called, and no timeout is put down to it.
    is_chore: ClassVar[bool] = False
    # Whether its fields and its result are the check's own values, which a mirror keeps alike.
    is_mirrored: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.tag = f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"

    @property
    def label(self) -> str:
        """The name under which an outcome lists it as `called`, or as what it was `stuck_in`."""
        return type(self).__name__

    @property
    def leaves_no_trace(self) -> bool:
        """Whether a renewal undoes all that it does, so that the child may serve another check."""
        return False

    def arguments(self) -> tuple[Any, ...]:
        """Return the fields, as they are to cross."""
        return tuple(vars(self).values())

    @classmethod
    def from_arguments(cls, *arguments: Any) -> "Operation[Value]":
        """Rebuild the record in the child."""
        return cls(*arguments)

    def read(self, value: Any) -> Value:
        """Return what the handler gave. A child can forge it, so raise Garbled if it is unfit."""
        return cast(Value, value)
