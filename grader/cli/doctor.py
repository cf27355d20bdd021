import click
from rich.text import Text

from grader.cli.common import console
from grader.doctor import examine


@click.command()
def command() -> int:
    """Try each protection for real, and say what is missing."""
    findings, layers = examine()
    out = console()
    for finding in findings:
        state = ("holds  ", "green") if finding.holds else ("MISSING", "bold red")
        out.print(Text.assemble(state, "  ", finding.protection))
    out.print(f"\nActive layers: {', '.join(layers)}")
    remedies = dict.fromkeys(finding.remedy for finding in findings if not finding.holds)
    for remedy in remedies:
        out.print(Text.assemble(("Remedy: ", "bold"), remedy))
    return 1 if remedies else 0
