"""wellworn diff"""

import sys

import click


@click.command("diff")
@click.argument("old_path", metavar="OLD")
@click.argument("new_path", metavar="NEW")
def command(old_path: str, new_path: str) -> None:
    """Compare two workflows by what they do.

    OLD and NEW are files, or versions in the library such as send-mail@2.

    Exits 0 if they mean the same, 1 if they differ, and 3 if the new one checks less.
    """
    from wellworn.cli.review_input import workflow_named
    from wellworn.cli.run_output import out, say, worded
    from wellworn.core.workflow.compare import weakenings
    from wellworn.review.describing import compare

    old, new = (workflow_named(path).workflow for path in (old_path, new_path))
    lost = weakenings(old, new)
    changes = compare(old, new)
    if lost:
        say(
            out, (f"WEAKER: {new_path} checks less than {old_path}.", "bold red"), *(f"\n  {one}" for one in lost), "\n"
        )
    else:
        say(out, "No check got weaker.\n" if changes else "They mean the same.")
    for change in changes:
        say(out, (f"{change.sign} {worded(change.line)[0]}", {"+": "green", "-": "red", " ": "dim"}[change.sign]))
    if old.fingerprints != new.fingerprints:
        if changes:
            say(out)
        say(out, ("Their fingerprints differ, which matters only after a redesign.", "dim"))
    if lost:
        sys.exit(3)
    sys.exit(1 if changes else 0)
