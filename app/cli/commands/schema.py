"""wellworn schema"""

import json

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of a workflow, for editors.

    Save it as wellworn.schema.json, and begin a workflow with the line

    \b
    # yaml-language-server: $schema=wellworn.schema.json
    """
    from wellworn.core.workflow.schema import workflow_schema

    click.echo(json.dumps(workflow_schema(), indent=2))
