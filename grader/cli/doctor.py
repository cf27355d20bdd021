import sys

import click
from rich.text import Text

from grader.cli.common import console
from grader.doctor import Protection, examine

_FINDINGS = {
    "holds": ("holds  ", "green"),
    "missing": ("MISSING", "bold red"),
    "unknown": ("UNKNOWN", "bold yellow"),
}
_UNKNOWN = "UNKNOWN: the attempt failed without the sandbox too, so its failure shows nothing."
_ON_LINUX = {
    "files": "Use Linux 5.13 or later with Landlock on (`lsm=landlock,...` at boot), as in Ubuntu "
    "22.04. Or grade as root, with a Python that other users can read.",
    "calls": "Use Linux on x86-64 or arm64, with seccomp.",
}
_ELSEWHERE = "Grade in WSL2, Docker or a Linux VM. docs/install.md has the steps."
_BUG = "The limits should hold on every system. Please report this."


@click.command()
def command() -> int:
    """Try each protection for real, and say what is missing."""
    protections, layers = examine()
    _print_findings(protections, layers)
    for remedy in _remedies(protections):
        console().print(Text.assemble(("Remedy: ", "bold"), remedy))
    return 0 if all(protection.holds for protection in protections) else 1


def _print_findings(protections: list[Protection], layers: list[str]) -> None:
    out = console()
    for protection in protections:
        out.print(Text.assemble(_FINDINGS[protection.finding], "  ", protection.name))
    out.print(f"\nActive layers: {', '.join(layers)}")
    if any(protection.finding == "unknown" for protection in protections):
        out.print(_UNKNOWN)


def _remedies(protections: list[Protection]) -> list[str]:
    guards = [protection.guard for protection in protections if protection.finding == "missing"]
    remedies = {"files": _ELSEWHERE, "calls": _ELSEWHERE, "limits": _BUG}
    if sys.platform == "linux":
        remedies |= _ON_LINUX
    return list(dict.fromkeys(remedies[guard] for guard in guards))
