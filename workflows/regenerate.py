"""Records and compiles the examples that have a demonstration afresh: .venv/bin/python workflows/regenerate.py"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.cli.work.demo_scenes import teach
from wellworn.fixtures import DemoSite
from wellworn.fixtures.demonstrations import DEMONSTRATIONS

USUAL_ADDRESS = "http://127.0.0.1:8025"


async def main() -> None:
    for name in DEMONSTRATIONS:
        with DemoSite() as site, TemporaryDirectory() as folder:
            text = (await teach(site, name, Path(folder))).text.replace(site.url, USUAL_ADDRESS)
        Path(__file__).with_name(f"{name}.yaml").write_text(text, encoding="utf-8")


asyncio.run(main())
