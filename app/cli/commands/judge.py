"""wellworn judge"""

import json
import sys
from pathlib import Path

import click


@click.command("judge")
@click.argument("trace", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(trace: Path, as_json: bool) -> None:
    """Show the verdict on a recorded session, with the evidence.

    It checks that the result was stored, that the rules were obeyed, that no secret leaked, and that the agent's
    claim is true. Exits 1 if a check fails.
    """
    from wellworn.cli.run_output import out
    from wellworn.cli.work.record_agent import tell_verdict
    from wellworn.compiler.judge import judge
    from wellworn.core.trace import read_trace

    findings = judge(read_trace(trace))
    if as_json:
        click.echo(json.dumps([finding.model_dump(include={"dimension", "holds", "evidence"}) for finding in findings]))
    else:
        tell_verdict(findings, out)
    sys.exit(any(finding.holds is False for finding in findings))
