"""Templates and targets as Python expressions. Text reaches the code only through `literal`, so it stays text."""

import ast
import builtins
import keyword
import re
from collections.abc import Callable, Iterable

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.data_request import with_quoting
from wellworn.core.workflow.formats import DATE_LENGTHS, EITHER, ISO_DATE
from wellworn.core.workflow.step_kinds import Texts
from wellworn.core.workflow.target import EARLIER_PARTS, LATER_PARTS, KeyPlace, Target, parse_target
from wellworn.core.workflow.template import WILDCARDS, Slot

_PATTERNS = ("number", "digits", "id", "words", "slug")


def literal(text: str) -> str:
    written = repr(text)
    return f'"{written[1:-1]}"' if written[0] == "'" and '"' not in text else written


class Expressions:
    def __init__(self, names: Iterable[str], reserved: Iterable[str]) -> None:
        """A value whose name Python or the script needs for itself gets an underscore."""
        names = list(names)
        taken = {*keyword.kwlist, *dir(builtins), *reserved}
        self.variables: dict[str, str] = {}
        for name in dict.fromkeys(names):
            variable = name if name.isascii() else f"value_{len(self.variables)}"
            while (
                variable in taken or re.fullmatch(r"(stored|before)_\d+", variable) or variable in set(names) - {name}
            ):
                variable += "_"
            self.variables[name] = variable
            taken.add(variable)

    def text(self, written: str) -> str:
        return _joined(written, lambda slot: literal("…") if slot.name in WILDCARDS else self._value(slot))

    def texts(self, written: Texts) -> str:
        return self.text(written) if isinstance(written, str) else f"[{', '.join(map(self.text, written))}]"

    def quoted(self, written: str) -> str:
        """For JSON, or a filter, in which a value between double quotes needs escapes."""
        is_quoted = iter([inside for part, inside in with_quoting(written) if isinstance(part, Slot)])
        return _joined(
            written, lambda slot: f"json.dumps({self._value(slot)})[1:-1]" if next(is_quoted) else self._value(slot)
        )

    def address(self, written: str) -> str:
        def quoted(slot: Slot) -> str:
            is_unknown = slot.name in WILDCARDS or slot.conversion == "id"
            return '"*"' if is_unknown else f'quote({self._value(slot)}, safe="")'

        code = _joined(written, quoted)
        return f"SITE + {code}" if written.startswith("/") else code

    def wanted(self, written: str, *, in_parts: bool = False) -> str:
        """Returns code for a plain text if only one format is right, and otherwise for a regular expression."""
        has_many_forms = any(slot.conversion in _PATTERNS for slot in template.slots(written))
        if not (in_parts or has_many_forms or template.has_wildcard(written)):
            return self.text(written)
        source = _joined(template.squeeze(written), self._source, re.escape)
        if in_parts:
            source = f"{literal(EARLIER_PARTS)} + {source} + {literal(LATER_PARTS)}"
        return f"wholly({source})"

    def locator(self, target: Target | str, page: str, *, in_parts: bool = False) -> str:
        target = parse_target(target) if isinstance(target, str) else target
        scope = self.locator(target.scope, page) if target.scope else page
        if target.scope and target.scope.kind == "frame":
            scope += ".content_frame"
        code = self._of_kind(target, scope)
        for written in target.holding:
            code += f".filter(has={self._held(written, target.place_of(written), page, in_parts)})"
        for helper, written in (("after", target.after or ""), ("under", target.under or "")):
            if written:
                code = f"{helper}({code}, {self._plain(written, target)})"
        return code + (f".nth({target.nth[0] - 1})" if target.nth else "")

    def _held(self, written: str, place: KeyPlace | None, page: str, in_parts: bool) -> str:
        text = f"{page}.get_by_text({self._exactly(written, in_parts)})"
        if place is None:
            return text
        if place.kind == "column":
            return f"under({text}, {literal(place.text)})"
        part = place.text if place.kind == "css" else f":scope > :nth-child({place.text})"
        return f"{text}.and_({page}.locator({literal(f'{part}, {part} *')}))"

    def _of_kind(self, target: Target, scope: str) -> str:
        kind, name = target.kind, target.name
        if kind == "css":
            selector = f"css={name}" if ">>" in str(name) else str(name)
            return f"{scope}.locator({literal(selector)}).filter(visible=True)"
        if kind == "text":
            words = self._exactly(name) if name is not None else 're.compile(r"\\S")'
            return f"{scope}.get_by_text({words}).filter(visible=True)"
        if kind == "frame":
            frames = f'{scope}.locator("iframe, frame")'
            return f"titled({frames}, {self._plain(name, target)})" if name else frames
        if kind == "file":
            return f"{scope}.get_by_label({self._exactly(name)})" if name else f'{scope}.locator("input[type=file]")'
        if name is None:
            return f"{scope}.get_by_role({literal(kind)})"
        return f"{scope}.get_by_role({literal(kind)}, name={self._exactly(name)})"

    def _exactly(self, written: str, in_parts: bool = False) -> str:
        code = self.wanted(written, in_parts=in_parts)
        return code if code.startswith("wholly(") else f"{code}, exact=True"

    def _plain(self, written: str, target: Target) -> str:
        if self.wanted(written) != self.text(written):
            raise BadInput(f"{target} cannot be exported: a caption, column or frame must be named without wildcards.")
        return self.text(written)

    def _source(self, slot: Slot) -> str:
        if slot.name in WILDCARDS or slot.conversion == "id":
            return literal(f"({WILDCARDS.get(slot.name, '.+')})")
        if slot.conversion in _PATTERNS:
            return f"{slot.conversion}_pattern({self._value(slot)})"
        return f"re.escape({self._value(slot)})"

    def _value(self, slot: Slot) -> str:
        name, _, column = slot.name.partition(".")
        code = self.variables[name]
        if column:
            code += f"[{literal(column)}]"
        kind, _, argument = slot.conversion.partition(" ")
        if (
            kind in ("amount", "duration", "time")
            or (kind == "number" and argument)
            or EITHER in argument
            or argument.startswith(DATE_LENGTHS)
        ):
            raise BadInput(f"{template.slot(slot.name, slot.conversion)} cannot be exported. Run the workflow itself.")
        if kind == "date":
            source, _, wanted = argument.rpartition(" to ")
            return f"convert_date({code}, {literal(source or ISO_DATE)}, {literal(wanted or ISO_DATE)})"
        if function := {"number": "plain_number", "totp": "one_time_code"}.get(kind):
            return f"{function}({literal(slot.name)}, {code})"
        function = {"digits": "digits", "slug": "slug", "filename": "file_name"}.get(kind)
        return f"{function}({code})" if function else code


def _joined(written: str, code_of: Callable[[Slot], str], escape: Callable[[str], str] = str) -> str:
    codes = [literal(escape(part)) if isinstance(part, str) else code_of(part) for part in template.parse(written)]
    merged: list[str] = []
    for code in codes:
        if merged and _is_literal(merged[-1]) and _is_literal(code):
            code = literal(ast.literal_eval(merged.pop()) + ast.literal_eval(code))
        merged.append(code)
    return " + ".join(merged) or '""'


def _is_literal(code: str) -> bool:
    return code[0] in "'\""
