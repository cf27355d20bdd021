import click
from rich.text import Text

from grader.cli.common import console
from grader.doctor import examine


@click.command()
def command() -> int:
    """Try each protection for real, and say what is missing."""
    protections, layers = examine()
    out = console()
    for protection in protections:
        state = ("holds  ", "green") if protection.holds else ("MISSING", "bold red")
        out.print(Text.assemble(state, "  ", protection.name))
    out.print(f"\nActive layers: {', '.join(layers)}")
    remedies = dict.fromkeys(
        protection.remedy for protection in protections if not protection.holds
    )
    for remedy in remedies:
        out.print(Text.assemble(("Remedy: ", "bold"), remedy))
    return 1 if remedies else 0
