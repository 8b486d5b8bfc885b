"""wellworn notes"""

import json

import click


@click.command("notes")
@click.argument("site", metavar="[URL]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(site: str | None, as_json: bool) -> None:
    """Show the notes on a site that runs have collected for the agent."""
    from dataclasses import asdict

    from wellworn.cli.run_output import counted, out, say
    from wellworn.core.workflow.texts import checked_site
    from wellworn.library.notes.site_notes import notes_on
    from wellworn.library.versions.lifecycle import open_library

    notes = notes_on(open_library().db, site and checked_site(site))
    if as_json:
        click.echo(json.dumps([asdict(note) for note in notes], ensure_ascii=False))
        return
    for note in notes:
        say(out, (note.site, "dim"), f"  {note.text}")
        sides = f"{counted(len(note.runs_for), 'run')} for, {len(note.runs_against)} against"
        say(out, (f"    {sides}; last true {note.last_true}, in run {note.runs_for[0]}", "dim"))
    if not notes:
        click.echo("No notes yet.")
