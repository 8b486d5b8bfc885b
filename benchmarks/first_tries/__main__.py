"""Records each task once on a real application, and replays it with other values and no edit."""

import argparse
import fnmatch
import importlib
import json
import pkgutil
import shlex
import signal
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from . import apps
from .codegen import Codegen
from .earning import Earning, earnings
from .product import Product
from .site import CACHE, Site, running
from .task import App, Task
from .trial import FAULTS, FirstTry, Outcome, first_try, unfairness


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.first_tries", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="applications, or tasks such as 'NAME/add-*'")
    parser.add_argument("--batch", type=int, help="only the applications of this batch")
    parser.add_argument("--check", action="store_true", help="do the tasks by their own scripts, with no wellworn")
    parser.add_argument("--peer", action="store_true", help="use Playwright's recorder, on the tasks that write")
    parser.add_argument("--direct", action="store_true", help="then see which writing workflows earn --direct")
    parser.add_argument("--reuse", type=Path, metavar="RUN", help="only that, with the workflows of an earlier run")
    parser.add_argument("--serve", type=int, metavar="PORT", help="only start the one application, until Ctrl-C")
    parser.add_argument("--command", default=str(Path(sys.executable).with_name("wellworn")))
    parser.add_argument("--keep", type=Path, default=CACHE / "runs", help="where traces, workflows and logs go")
    options = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM):  # a background job ignores SIGINT, and so would `record`
        signal.signal(number, signal.default_int_handler)
    if options.serve:
        with running(options.patterns[0], options.serve) as site:
            print(f"{site.url}, with its data in {site.folder}", flush=True)
            signal.pause()

    options.keep.mkdir(parents=True, exist_ok=True)
    root = Path(tempfile.mkdtemp(prefix="run-", dir=options.keep)).absolute()
    command = shlex.split(options.command)
    if options.reuse:
        return _measure_direct(options.patterns, options.batch, options.reuse, root, command)
    tasks = _tasks(options.patterns, options.batch, root)
    if options.check:
        return _check(tasks, root)
    tries = []
    for name, app, task, site in tasks:
        if options.peer and task.kind == "read":  # its scripts return nothing
            continue
        product = Codegen(root / name) if options.peer else Product(command, root / name, app.has_login)
        tries.append(first_try(name, app, task, site, product))
        _report(tries[-1])
        (root / "results.json").write_text(json.dumps([asdict(tried) for tried in tries], indent=1))
    if not tries:
        parser.error("no task has such a name")
    print(f"{_summary(tries)}\nTraces, workflows and logs are in {root}")
    working = [tried.name for tried in tries if tried.works and options.direct and not options.peer]
    has_faults = working and _measure_direct(working, options.batch, root, root, command)
    return int(has_faults or any(outcome.verdict in FAULTS for tried in tries for outcome in tried.outcomes))


def _chosen(patterns: list[str], batch: int | None) -> Iterator[tuple[str, App, list[str]]]:
    """Each application, with the names of its tasks."""
    for module in pkgutil.iter_modules(apps.__path__):
        own = [pattern for pattern in patterns if fnmatch.fnmatch(module.name, pattern.partition("/")[0])]
        if not own:
            continue
        app = importlib.import_module(f"{apps.__name__}.{module.name}").APP
        wanted = [pattern.partition("/")[2] or "*" for pattern in own]
        names = [name for name in app.tasks if any(fnmatch.fnmatch(name, pattern) for pattern in wanted)]
        if names and batch in (None, app.batch):
            drawn = "a single page" if app.is_single_page else "drawn by the server"
            print(f"Batch {app.batch}: {app.title} ({app.stack}; {drawn}; {app.language})", flush=True)
            yield module.name, app, names


def _tasks(patterns: list[str], batch: int | None, root: Path) -> Iterator[tuple[str, App, Task, Site]]:
    """Each application is started once, and its tasks use records of their own."""
    for app_name, app, names in _chosen(patterns, batch):
        with running(app_name) as site:
            for name in names:
                (root / app_name / name).mkdir(parents=True)
                yield f"{app_name}/{name}", app, app.tasks[name], site


def _measure_direct(patterns: list[str], batch: int | None, taught: Path, root: Path, command: list[str]) -> int:
    found: list[Earning] = []
    for app_name, app, names in _chosen(patterns, batch):
        paths = {name: taught / app_name / name / "workflow.yaml" for name in names if app.tasks[name].kind != "read"}
        workflows = {name: path for name, path in paths.items() if path.exists()}
        for one in earnings(app_name, app, workflows, root, command):
            found.append(one)
            words = f"direct: {', '.join(one.direct)}" if one.is_earned else one.why_not
            print(f"{one.name:<40} {words}", flush=True)
            _report_misses(one.outcomes)
        (root / "direct.json").write_text(json.dumps([asdict(one) for one in found], indent=1))
    print(f"{sum(one.is_earned for one in found)} of {len(found)} writing workflows went direct. Logs are in {root}")
    return int(not found or any(outcome.verdict in FAULTS for one in found for outcome in one.outcomes))


def _check(tasks: Iterator[tuple[str, App, Task, Site]], root: Path) -> int:
    problems = []
    for name, app, task, site in tasks:
        problems.append(unfairness(app, task, site, root / name))
        print(f"{name:<40} {problems[-1] or 'fair'}", flush=True)
    return int(any(problems) or not problems)


def _report(tried: FirstTry) -> None:
    words = f"{'works' if tried.works else 'MISSES'}, {'ready' if tried.is_ready else 'not ready'}"
    print(f"{tried.name:<40} {words}, {tried.seconds_after_finish:.0f} s, {tried.lines} lines", flush=True)
    _report_misses(tried.outcomes)


def _report_misses(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.verdict != "pass":
            print(f"    {outcome.verdict.upper()}  {outcome.round}: {outcome.detail[:500]}", flush=True)


def _summary(tries: list[FirstTry]) -> str:
    kinds = Counter((tried.is_ready, tried.works) for tried in tries)
    verdicts = Counter(outcome.verdict for tried in tries for outcome in tried.outcomes)
    compiled = [tried for tried in tries if tried.lines] or tries
    return (
        f"{sum(tried.works for tried in tries)} of {len(tries)} workflows did all their tasks; "
        f"ready but missed {kinds[True, False]}, not ready but worked {kinds[False, True]}\n"
        f"{', '.join(f'{fault} {verdicts[fault]}' for fault in FAULTS)}\n"
        f"median: {statistics.median(tried.lines for tried in compiled):.0f} lines, "
        f"{statistics.median(tried.seconds_after_finish for tried in compiled):.0f} s after Finish"
    )


if __name__ == "__main__":
    sys.exit(main())
