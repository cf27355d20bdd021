import sys
from collections.abc import Iterator

import click
from rich.text import Text

from grader.cli.common import console
from grader.doctor import SECRETS, Protection, examine
from grader.errors import how_to_install
from grader.sandbox.launchers import WASM, wasm

_FINDINGS = {
    "holds": ("holds  ", "green"),
    "missing": ("MISSING", "bold red"),
    "unknown": ("UNKNOWN", "bold yellow"),
}
_UNKNOWN = "UNKNOWN: the attempt failed without the sandbox too, so its failure shows nothing."
_ON_LINUX = {
    "files": "Or use Linux 5.13 or later with Landlock on (`lsm=landlock,...` at boot), as in "
    "Ubuntu 22.04. Or grade as root, with a Python that other users can read.",
    "calls": "Or use Linux on x86-64 or arm64, with seccomp.",
}
_ELSEWHERE = "For a course that needs NumPy or the like, use WSL2 or Docker: see docs/install.md."
_BUG = "This should hold on every system. Please report it."
_BY_ITSELF = "In WebAssembly, which `grade class` uses here by itself:"
_ON_REQUEST = "Other commands use WebAssembly only with GRADE_LAUNCHER=wasm."


@click.command()
def command() -> int:
    """Try each protection for real, and say what is missing."""
    out = console()
    protections, layers = examine()
    _print_findings(protections, layers)
    if _are_secrets_open(protections) and wasm.is_installed() and WASM not in layers:
        out.print(f"\n{_BY_ITSELF}\n")
        protections, layers = examine(launcher=WASM)
        _print_findings(protections, layers)
        out.print(_ON_REQUEST)
    for remedy in _remedies(protections, layers):
        out.print(Text.assemble(("Remedy: ", "bold"), remedy), soft_wrap=True)
    return 0 if all(protection.holds for protection in protections) else 1


def _are_secrets_open(protections: list[Protection]) -> bool:
    return any(each.name == SECRETS and each.finding == "missing" for each in protections)


def _print_findings(protections: list[Protection], layers: list[str]) -> None:
    out = console()
    for protection in protections:
        out.print(Text.assemble(_FINDINGS[protection.finding], "  ", protection.name))
    out.print(f"\nActive layers: {', '.join(layers)}")
    if any(protection.finding == "unknown" for protection in protections):
        out.print(_UNKNOWN)


def _remedies(protections: list[Protection], layers: list[str]) -> Iterator[str]:
    missing = {protection.guard for protection in protections if protection.finding == "missing"}
    if missing and WASM in layers:
        yield _BUG
        return
    if guards := [guard for guard in _ON_LINUX if guard in missing]:
        how = "Set GRADE_LAUNCHER=wasm." if wasm.is_installed() else how_to_install(WASM)
        yield f"Run students' code in WebAssembly. {how}"
        yield from [_ON_LINUX[g] for g in guards] if sys.platform == "linux" else [_ELSEWHERE]
    if "limits" in missing:
        yield _BUG
