"""Runs rows on many machines. Procrastinate delivers the jobs, and the ledger is in the same PostgreSQL database."""

from importlib.util import find_spec

from wellworn.core.errors import BadInput

if not (find_spec("procrastinate") and find_spec("psycopg")):
    raise BadInput("A queue needs more packages. Install them with: pip install 'wellworn[queue]'")
