"""A picture of each step, taken during a try-out. The camera covers every secret."""

import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.trace import Action, Trace
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.replayer.session import Session
from wellworn.review.camera import Camera, Shot, album_path


class Pictures(BaseModel):
    shots: dict[str, Shot] = {}  # by `step_key`

    async def take(self, session: Session, step: Step, secrets: Mapping[str, str]) -> None:
        """Of the page before the step. A step keeps the first picture in which its target was found."""
        key = step_key(session.workflow, step)
        known = self.shots.get(key)
        if not (known and known.box):
            camera = Camera(session, dict(secrets), shoots_every_step=True)
            await camera.before(step, 0)
            if camera.album.shots:
                self.shots[key] = camera.album.shots[0]

    def of(self, workflow: Workflow, steps: list[Step]) -> list[Shot | None]:
        """A step with no target, such as `open`, shows the page that the next step finds."""
        shots: list[Shot | None] = []
        for step in reversed(steps):
            following = shots[-1] if shots and step.target is None else None
            own = self.shots.get(step_key(workflow, step))
            shots.append(own or (following and following.model_copy(update={"box": None})))
        return shots[::-1]

    def keep(self, home: Path, recorded: Trace) -> None:
        """Replaces the recording's earlier pictures, which may show what has since become a secret."""
        try:
            write_text(_path(home, recorded), self.model_dump_json(), private=True)
        except BadInput as error:
            logging.getLogger("wellworn").warning("The pictures were not kept: %s", error)

    @classmethod
    def kept(cls, home: Path, recorded: Trace) -> "Pictures":
        try:
            return cls.model_validate_json(_path(home, recorded).read_bytes())
        except (OSError, ValidationError):
            return cls()


def step_key(workflow: Workflow, step: Step) -> str:
    """Its words, and its place among the steps with the same words. The try-out may add steps and drop others."""
    alike = [one for one in (*workflow.login_steps, *walk(workflow.steps)) if str(one) == str(step)]
    return f"{next((at for at, one in enumerate(alike) if one is step), 0)} {step}"


def _path(home: Path, recorded: Trace) -> Path:
    """No choice changes the documents that a recording saw, or moving its file."""
    first = next((event for event in recorded.events if isinstance(event, Action) and event.page), None)
    identity = f"{first.page} {first.time}" if first else recorded.header.url
    return album_path(home, f"review-{hashlib.sha256(identity.encode()).hexdigest()[:16]}")
