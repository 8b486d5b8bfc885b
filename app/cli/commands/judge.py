"""wellworn judge"""

import json
import sys
from pathlib import Path

import click


@click.command("judge")
@click.argument("trace", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(trace: Path, as_json: bool) -> None:
    """Give a session's verdict, with the evidence.

    Was the result stored, were the rules kept, did a secret leak, does the claim match? Exits 1 if one fails.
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
