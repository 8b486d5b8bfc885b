"""What all parts of a workflow share."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


KeyName = TypeVar("KeyName", bound=str)


def key(description: str, **options: Any) -> Any:
    return Field(description=description, **(options if "default_factory" in options else {"default": None} | options))


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True, serialize_by_alias=True, defer_build=True)

    def _given(self, keys: tuple[KeyName, ...]) -> list[KeyName]:
        values = ((name, getattr(self, "if_" if name == "if" else name)) for name in keys)
        return [name for name, value in values if value not in ((None,) if name == "let" else (None, []))]
