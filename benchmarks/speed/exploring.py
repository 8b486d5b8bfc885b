"""Replay against exploration. The model is the stand-in, so its latency is an input and the figures are simulated."""

from wellworn.cli.work.demo_scenes import agent_on, explore
from wellworn.core.result import Result, Spent
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn

from .bench import Bench, Contestant, Row

LATENCIES_S = (0, 2)
MAIL = {"recipient": "bo@example.com", "message": "See you at noon"}
TASK = "Send {recipient} a mail with the subject {subject} that says {message}"


async def exploration(bench: Bench) -> list[Row]:
    """Both start in a warm browser, signed out, and end with the proof read."""
    explored: list[Spent] = []
    replayed: list[Result] = []
    with DemoSite() as site, StandIn() as stand_in:
        agent, trace = agent_on(stand_in), bench.folder / "explored.trace"
        await explore(bench.engine, site, TASK.format(subject="Lunch", **MAIL), trace, agent)
        file = compile_to_file(trace)[0]

        def exploring(latency: float) -> Contestant:
            async def run(number: int) -> None:
                stand_in.latency, subject = latency, f"Explored {latency}-{number:03}"
                task, path = TASK.format(subject=subject, **MAIL), bench.folder / f"{subject}.trace"
                explored.append(await explore(bench.engine, site, task, path, agent))

            return run

        async def replaying(number: int) -> None:
            values = MAIL | {"subject": f"Replayed {number:03}"}
            replayed.append(await bench.replay(file, values, site.password, agent=agent, account=str(number)))

        ours, *theirs = await bench.in_turn(replaying, *map(exploring, LATENCIES_S))
        subjects = [mail["subject"] for mail in site.sent()]
    if not len(subjects) == len(set(subjects)) == 1 + len(explored) + len(replayed):
        raise SystemExit(f"The site does not hold one mail for each run: {subjects}")
    what = "Replay against exploration, simulated"
    return [
        *(Row(f"{what}: {s} s a model call", ours, own, None) for s, own in zip(LATENCIES_S, theirs, strict=True)),
        Row(f"{what}: model calls", [r.model_calls for r in replayed], [s.calls for s in explored], None, "calls"),
        Row(f"{what}: tokens", [r.model_tokens for r in replayed], [s.tokens for s in explored], None, "tokens"),
    ]
