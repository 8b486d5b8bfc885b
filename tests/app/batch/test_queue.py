"""The ledger and the queue on a real PostgreSQL."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import psycopg
import pytest

from benchmarks import batches
from tests.engine.running import test_keys
from tests.engine.running.test_keys import MAIL, NOTE, in_doubt, mail, note, settle  # noqa: F401 - fixtures
from tests.project import test_examples
from tests.support import forked
from tests.support.postgres import Postgres, programs
from wellworn.batch.queue.ledger import SharedRuns
from wellworn.core.result import Entry
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine
from wellworn.library.home import open_home
from wellworn.library.runs.history import Run, digest, now

# The tests of keys that rest on the ledger and its locks, with the `engine` below.
for name in (
    "test_the_same_key_gives_the_same_result_and_leaves_no_lock",
    "test_a_key_never_repeats_an_uncertain_write_and_settles_it_when_it_shows",
    "test_the_word_not_done_frees_the_key",
    "test_a_later_identical_write_does_not_settle_an_earlier_one",
    "test_a_value_that_equals_the_secret_is_masked_and_still_settles",
    "test_runs_that_share_an_engine_take_turns",
):
    globals()[name] = getattr(test_keys, name)
test_a_loop_remembers_its_items = test_examples.test_mail_each_contact


@pytest.fixture(scope="module")
def postgres():
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def url(postgres, monkeypatch):
    monkeypatch.setenv("WELLWORN_QUEUE", url := postgres.new_database())
    return url


@pytest.fixture
def engine(wait_for, guarded_browser, url):
    async def start():
        return Engine(browser=guarded_browser, open_runs=partial(SharedRuns, url))

    engine = wait_for(start())
    yield engine
    wait_for(guarded_browser.cool())
    wait_for(engine.__aexit__())


def test_the_commands_list_and_settle_the_queues_runs(cli, in_doubt):
    assert (in_doubt in cli("runs").stdout, in_doubt in cli("runs", "--queue", "").stdout) == (True, False)
    assert f"wellworn settle {in_doubt}\n" in cli("status").stdout
    assert cli("settle", in_doubt[:6], "--done").stdout.startswith("succeeded: proof: person")
    assert cli("status", "--dismiss", in_doubt).returncode == 0


def drop_connections(url):
    with psycopg.connect(url) as connection:
        connection.execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'")


def test_a_lock_is_held_against_other_connections_until_its_own_ends(url, home, wait_for):
    async def contest():
        with closing(SharedRuns(url, open_home())) as one, closing(SharedRuns(url, open_home())) as other:
            async with one.lock("k"):
                assert not (one._try_lock("k") or other._try_lock("k"))
                drop_connections(url)
                assert other._try_lock("k")

    wait_for(contest())


def test_a_run_that_lost_its_locks_does_not_write(note_site, note, engine, wait_for, url):
    """Another worker may have found it without a write, and done its key again."""
    job = prepare(workflow_file.load(note), NOTE, key="k")
    result = wait_for(engine.run(replace(job, on_step=lambda done: "Title" in done.step and drop_connections(url))))
    assert (result.status, note_site.added) == ("failed", [])
    assert (wait_for(engine.run(job)).status, len(note_site.added)) == ("succeeded", 1)


def test_a_write_that_has_left_gets_its_verdict_across_a_lost_connection(site, mail, replay, url, engine):
    site.on_write = lambda now: now == "stored" and drop_connections(url)
    result = replay(mail, MAIL, key="k")
    assert (result.status, replay(mail, MAIL, key="k"), len(site.sent())) == ("succeeded", result, 1)
    assert [entry.state for entry in engine.runs.entries(result.run)] == ["proved"]


def test_a_refused_write_is_not_entered_again_without_the_locks(url, home, wait_for):
    """Another worker may have found it refused, and done its key again."""

    async def retry():
        with closing(SharedRuns(url, open_home())) as runs:
            async with runs.lock("k"):
                runs.begin(Run("r", "k", "", "mail", "", digest("text"), "", {}, now(), None), "text")
                runs.record("r", entry := Entry(number=1, what="", state="refused"))
                drop_connections(url)
                with pytest.raises(OSError, match="this run's locks"):
                    runs.record("r", entry.model_copy(update={"state": "sent"}))

    wait_for(retry())


@pytest.mark.browser
def test_workers_outlive_a_kill_and_a_restart_and_keep_their_secret(postgres, url):
    with batches.new_trial(12, seed=2, start_command=forked.Process) as trial:
        assert batches.on_the_queue(trial, postgres, url, workers=2)[1] == [], trial.log()
    dump = postgres.dump(url)
    assert ("Order 00011" in dump, trial.site.password in dump) == (True, False)


@pytest.mark.browser
def test_a_worker_goes_direct_for_a_batch_that_asks_for_it(url):
    with batches.new_trial(6, start_command=forked.Process) as trial:
        trial.start("worker", "--queue", url)
        assert trial.verdict(trial.batch("--queue", url, "--direct").wait(200), 0)[1] == []
        assert "Rows that went direct: 3." in trial.log()


@pytest.mark.browser
def test_a_job_whose_end_the_server_missed_does_not_stay_with_its_worker(url, home):
    SharedRuns(url, open_home()).close()  # which makes the tables
    with psycopg.connect(url, autocommit=True) as server, batches.new_trial(1, start_command=forked.Process) as trial:
        server.execute("""
            CREATE SEQUENCE wellworn.ends;
            CREATE FUNCTION miss_the_first() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF nextval('wellworn.ends') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF;
                RETURN OLD;
            END $$;
            CREATE TRIGGER miss BEFORE DELETE ON wellworn.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION miss_the_first();
        """)
        trial.start("worker", "--queue", url)
        assert trial.batch("--queue", url).wait(200) == 0
        deadline = time.monotonic() + 60
        while server.execute("SELECT id FROM wellworn.procrastinate_jobs").fetchall():
            assert time.monotonic() < deadline, trial.log()
            time.sleep(0.1)
        assert server.execute("SELECT last_value FROM wellworn.ends").fetchone() == (2,)
        assert (len(trial.site.sent()), trial.log().count(" ended "), "Traceback" in trial.log()) == (1, 1, False)


@pytest.mark.browser
def test_what_a_worker_lacks_stops_the_batch_and_no_secret_is_queued(url):
    with batches.new_trial(3, start_command=forked.Process) as trial:
        trial.start("worker", "--queue", url, "--site", trial.site.url, has_secret=False)
        assert trial.batch("--queue", url).wait(200) == 2
        assert "The secret password is not set" in trial.log()
        trial.rows.append(("bo@example.com", "Psst", trial.site.password))
        assert trial.batch("--queue", url).wait(200) == 2
        assert "must not enter the queue" in trial.log()
        assert trial.site.sent() == []


@pytest.mark.parametrize("address", ["postgres ql://u:hunter2@/x", "postgresql://u:hunter2@/x?host={}"])
def test_a_wrong_address_is_told_without_its_password(cli, tmp_path, address):
    done = cli("worker", "--queue", address.format(tmp_path))
    assert (done.returncode, "--queue" in done.stderr, "hunter2" in done.stderr) == (2, True, False)
