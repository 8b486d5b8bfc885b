"""The stand-in's rules for the stream. They are no model, keep no state, and read only the request that they answer."""

import re
from dataclasses import dataclass

from wellworn.fixtures.stand_in.conversation import Call, Conversation, Thing

from ..first_tries.task import Values
from .task import App, Script

_FIELD = "textbox|searchbox|spinbutton|combobox"
_WRITTEN = r"[Tt]he write .*was sent"
_LIST_IS_WANTED = "find the list"


def answer(app: App, talk: Conversation) -> list[Call]:
    if "choose" in talk.tools:  # the tasks of an application are never the same task in other words
        return [("choose", {"workflow": 0, "values": {}})]
    for task in app.tasks:
        if values := task.values_in(talk.task):
            return _Turn(talk, task.script, values, app.path).calls() or _give_up("The page offers no way on.")
    return _give_up("The task is unknown to me.")


@dataclass(frozen=True)
class _Turn:
    talk: Conversation
    script: Script
    values: Values
    home: str

    def calls(self) -> list[Call]:
        if self.talk.results("The guard blocked|was blocked(?!: it has lost)|not accepted"):
            return _give_up("My write or my list was refused.")
        if signing_in := self._sign_in():
            return signing_in
        if self._is_list_wanted():
            return self._to_list() if not self._is_at(self.script.listed) else self._point()
        return self._take_over() if self._is_taking_over() else self._explore()

    def _explore(self) -> list[Call]:
        """It looks at the list before the write and after it."""
        if self.talk.results(_WRITTEN):
            finish = ("finish", {"summary": "Done.", "parameters": dict(self.values)})
            return [finish] if self._is_at(self.script.listed) else self._to_list()
        has_seen_list = any(re.search(self.script.listed, address) for address in self.talk.visited)
        return self._work() if has_seen_list else self._to_list()

    def _take_over(self) -> list[Call]:
        if self.talk.said("(stopped in its login)") and not any(turn.tool == "finish" for turn in self.talk.turns):
            return [("finish", {"next_step": 1})]
        if self.talk.results(_WRITTEN):
            following = re.findall(r"goes on at step (\d+)", self.talk.turns[-1].result)
            return [("finish", {"next_step": int(following[0])} if following else {})]
        return self._work()

    def _sign_in(self) -> list[Call]:
        talk = self.talk
        if talk.results("fill password"):
            return []
        if not (password := talk.first("password")):
            return _click(talk.first("link", "Sign In"))
        calls = _fill(talk.first("textbox"), talk.said(r"Sign in as (\S+)\. ")) + _fill(password, "${password}")
        boxes = [box for box in talk.things("checkbox", "I accept.*") if box.value == "unchecked"]
        return calls + _click(next(iter(boxes), None)) + _click(talk.first("button", "Log ?in|Sign In|Continue"))

    def _to_list(self) -> list[Call]:
        if self.script.search and self._is_at(self.script.search[0]):
            box, button = self.talk.first(_FIELD, "Search…?"), self.talk.first("button", "Search…?")
            return _fill(box, self.values[self.script.search[1]]) + _click(button)
        for name in self.script.way:
            if link := self._control(name):
                return _click(link)
        return [] if self.talk.results("Done: open") else [("open", {"url": self.home})]

    def _work(self) -> list[Call]:
        fields = {name: self._field(labels) for name, labels in self.script.fields.items()}
        if all(fields.values()) and (submit := self._control(self.script.submit)):
            edits = [call for name, field in fields.items() for call in _fill(field, self.values[name])]
            return [*edits, ("click", {"ref": submit.ref} | ({"writes": True} if self._is_taking_over() else {}))]
        return _click(self._control(self.script.start)) or self._to_list()

    def _point(self) -> list[Call]:
        """A page's menus come before its list, so it names the last record."""
        in_rows = [link for link in self.talk.things("link") if link.line.startswith("row")]
        record = next(reversed(self.talk.things("option|listitem|article") or in_rows), None)
        return [("point", {"record": record.ref} if record else {})]

    def _field(self, labels: str) -> Thing | None:
        """If the labelled field has refused the text, it takes the one without a label beside it."""
        field = self.talk.first(_FIELD, labels)
        failures = [turn for turn in self.talk.turns if turn.result.startswith("Failed")]
        if field and any(turn.given.get("ref") == field.ref for turn in failures):
            return self.talk.first("near", labels)
        return field

    def _control(self, name: str) -> Thing | None:
        name = name.format_map({key: re.escape(value) for key, value in self.values.items()})
        return self.talk.first("button", name) or self.talk.first("link", name)

    def _is_at(self, address: str) -> bool:
        return bool(re.search(address, self.talk.visited[-1]))

    def _is_taking_over(self) -> bool:
        return "writes" in self.talk.tools["click"]["input_schema"]["properties"]

    def _is_list_wanted(self) -> bool:
        if "finish" not in self.talk.tools:
            return True
        is_wanted = _LIST_IS_WANTED in self.talk.brief
        for turn in self.talk.turns:
            is_wanted = _LIST_IS_WANTED in turn.result or (is_wanted and turn.tool != "point")
        return is_wanted


def _click(thing: Thing | None) -> list[Call]:
    return [("click", {"ref": thing.ref})] if thing else []


def _fill(thing: Thing | None, text: str) -> list[Call]:
    return [("fill", {"ref": thing.ref, "text": text})] if thing and thing.value != text else []


def _give_up(reason: str) -> list[Call]:
    return [("give_up", {"reason": reason})]
