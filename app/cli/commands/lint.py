"""wellworn lint"""

import sys

import click


@click.command("lint")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--strict", is_flag=True, help="Exit 1 if there are warnings.")
def command(paths: tuple[str, ...], strict: bool) -> None:
    """Check workflows for errors and likely mistakes, without a browser.

    Exits 2 if a file has an error, and 0 otherwise. `# lint: allow RULE` on a line silences a warning.
    """
    from wellworn.cli.run_output import counted, out, say
    from wellworn.core.errors import BadInput
    from wellworn.engine.preparing.workflow_files import load_file
    from wellworn.review.linting import lint, told

    errors = warnings = 0
    for path in paths:
        try:
            file = load_file(path)
        except BadInput as error:
            errors += 1
            say(out, ("error", "bold red"), f": {error}\n")
            continue
        findings = lint(file)
        warnings += len(findings)
        for finding in findings:
            say(out, (f"warning[{finding.rule}]", "bold yellow"), f": {told(file, finding, findings)}\n")
    say(out, f"{counted(len(paths), 'file')}: {counted(errors, 'error')}, {counted(warnings, 'warning')}.")
    sys.exit(2 if errors else int(strict and warnings > 0))
