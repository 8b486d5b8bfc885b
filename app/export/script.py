"""A workflow as a standalone Playwright script or pytest test."""

import ast
import inspect
import itertools
import re
from collections.abc import Iterable, Iterator

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Backend, Check, Step, Workflow
from wellworn.core.workflow.walk import parts
from wellworn.export import helpers
from wellworn.export.expressions import Expressions, literal
from wellworn.review.sentences import check_sentence, plain_slots

HEADER = """\
# Exported from a wellworn workflow. It keeps the steps, the checks and the proofs, and LOSES:
#   - the guard. A write leaves before its fields are checked, and the browser may send it twice;
#   - keys and the ledger. Running it again does the task again;
#   - the verdict. A failure does not say whether the write was made: look before you run it again;
#   - healing, saved logins, retries, and the masking of secrets in error messages.
# Targets are found by Playwright's rules for roles and names, which differ from wellworn's in rare cases.
"""
_IMPORTS = {
    **{name: name for name in ("argparse", "json", "os", "re", "shutil", "time")},
    **dict.fromkeys(("Callable", "Iterator"), "collections.abc"),
    **dict.fromkeys(("contextmanager", "suppress"), "contextlib"),
    "datetime": "datetime",
    "Any": "typing",
    **dict.fromkeys(("parse_qsl", "quote", "unquote", "urlsplit"), "urllib.parse"),
    **dict.fromkeys(
        ("Dialog", "Locator", "Page", "PlaywrightTimeout", "Request", "expect", "sync_playwright"),
        "playwright.sync_api",
    ),
}
_HELPERS = {
    name: re.sub(r"  # (noqa|fmt).*", "", inspect.getsource(function))
    for name, function in vars(helpers).items()
    if inspect.isfunction(function) and function.__module__ == helpers.__name__
}
_OWN_NAMES = ("page", "side", "here", "opened", "run", "expected_rows", "SITE", "Wanted")
_VERDICTS = {
    "one": "{now} == [True]",
    "none": "not any({now})",
    "one_more": "sum({now}) == sum({before}) + 1",
    "more": "sum({now}) > sum({before})",
}
_METHODS = {"hover": "hover()", "check": "check()", "uncheck": "uncheck()"}
_CLICKS = {None: "click()", "double": "dblclick()", "right": 'click(button="right")'}


def export(workflow: Workflow, *, as_test: bool = False) -> str:
    writer = _ScriptWriter(workflow)
    run, start = "\n".join(writer.function()), "\n".join(writer.test() if as_test else writer.main())
    needed = _helpers_for(f"{run}\n{start}")
    blocks = [run, *(_HELPERS[name].rstrip() for name in needed), start]
    used = _names_in("\n".join(blocks))
    constants = f"SITE = {literal(workflow.site.rstrip('/'))}" + "\nWanted = str | re.Pattern[str]" * ("Wanted" in used)
    title = _comment(f"{workflow.name}: {plain_slots(workflow.task)}")
    # The first two lines of a file may declare its encoding, so the workflow's own words come later.
    top = f"{HEADER}#\n{title}\n\n{_imports(used | _names_in(constants))}\n\n{constants}"
    return "\n\n\n".join([top, *blocks]) + "\n"


class _ScriptWriter:
    def __init__(self, workflow: Workflow) -> None:
        for _, part in parts(workflow):
            name = part.call if isinstance(part, Step) else part.backend if isinstance(part, Check) else None
            if isinstance(name, str):
                raise BadInput(f"{workflow.name} calls your function {name}, which a script cannot. Take it out first.")
        read = [part.as_ for _, part in parts(workflow) if isinstance(part, Step) and part.as_]
        self.workflow, self.numbers = workflow, itertools.count(1)
        self.expressions = Expressions(
            [*workflow.parameters, *workflow.secrets, *read], [*_HELPERS, *_IMPORTS, *_OWN_NAMES]
        )

    def function(self) -> Iterator[str]:
        names = self.expressions.variables
        yield f"def run({', '.join(['page', *(names[name] for name in self.workflow.parameters)])}):"
        yield from _indented(self._body())

    def main(self) -> Iterator[str]:
        yield 'if __name__ == "__main__":'
        yield "    parser = argparse.ArgumentParser(add_help=False)"
        for name, parameter in self.workflow.parameters.items():
            options = [literal(f"--{name}"), *['nargs="*"'] * (parameter.type == "list")]
            options += [f"dest={literal(self.expressions.variables[name])}"] * (
                self.expressions.variables[name] != name
            )
            options += [f"choices={parameter.enum!r}"] * bool(parameter.enum)
            options += ["required=True" if parameter.default is None else f"default={parameter.default!r}"]
            yield f"    parser.add_argument({', '.join(options)})"
        yield "    values = vars(parser.parse_args())"
        yield "    with new_page() as page:"
        yield "        print(json.dumps(run(page, **values)))"

    def test(self) -> Iterator[str]:
        given = ["page"]
        for name, parameter in self.workflow.parameters.items():
            value = parameter.default if parameter.example is None else parameter.example
            if value is None:
                raise BadInput(f"A test needs a value for {name}. Give that parameter an example.")
            given.append(
                f"{self.expressions.variables[name]}={literal(value) if isinstance(value, str) else repr(value)}"
            )
        yield f"def test_{re.sub(r'[^A-Za-z0-9]', '_', self.workflow.name)}(page):"
        yield f"    run({', '.join(given)})"

    def _body(self) -> Iterator[str]:
        workflow, expressions = self.workflow, self.expressions
        for name in workflow.secrets:
            yield f"{expressions.variables[name]} = os.environ[{literal(f'WELLWORN_SECRET_{name.upper()}')}]"
        for target in (step.target for step in workflow.interruptions if step.target):
            yield f"page.add_locator_handler({expressions.locator(target, 'page')}, lambda found: found.click())"
        yield from self._login()
        if not workflow.steps[0].open:
            yield 'page.goto(SITE + "/")'
        yield from self._steps(workflow.steps, "page")
        for check in workflow.final:
            if not check.is_proof:
                yield from self._live(check, "page")
            elif not workflow.writes:
                yield from itertools.chain(*self._proof(check))
        outputs = ", ".join(f"{literal(name)}: {expressions.variables[name]}" for name in workflow.outputs)
        yield f"return {{{outputs}}}"

    def _login(self) -> Iterator[str]:
        if not (login := self.workflow.login):
            return
        sign = self.expressions.locator(login.when, "page")
        yield f"page.goto({self.expressions.address(login.at or self.workflow.steps[0].open or '/')})"
        yield "settle(page)"
        yield f"if {sign}.is_visible():"
        if login.steps:
            yield from _indented([*self._steps(login.steps, "page"), f"expect({sign}).to_be_hidden()", "settle(page)"])
        else:
            yield '    raise AssertionError("Nobody is signed in. Give the page a context with storage_state.")'
        yield ""

    def _steps(self, steps: list[Step], page: str) -> Iterator[str]:
        for step in steps:
            lines = list(self._write(step) if step.irreversible else self._checked(step, page))
            if step.optional and step.target:
                yield from [f"settle({page})", f"if {self.expressions.locator(step.target, page)}.is_visible():"]
                lines = list(_indented(lines))
            yield from lines

    def _checked(self, step: Step, page: str) -> Iterator[str]:
        for check in step.before:
            yield from self._live(check, page)
        lines = list(self._action(step, page))
        for sends in reversed(step.sends):
            lines = [f"with sending({page}, {self._request(sends.request)}):", *_indented(lines)]
        if step.opens_tab:
            lines = [f"with {page}.expect_popup() as opened:", *_indented(lines), f"{page} = opened.value"]
        if step.dialogs:
            due = [(d.says, d.accept, d.answer is not None and self.expressions.text(d.answer)) for d in step.dialogs]
            answers = ", ".join(
                f"({self.expressions.wanted(says)}, {accept}, {text or None})" for says, accept, text in due
            )
            yield f"answer_dialogs({page}, {answers})"
        yield from lines
        for check in step.after:
            yield from self._live(check, page)

    def _write(self, step: Step) -> Iterator[str]:
        proofs = [self._proof(check) for check in self.workflow.proof_of(step)]
        yield from ["", _comment(f"A write: {plain_slots(step.irreversible or '')}")]
        yield from (line for before, _ in proofs for line in before)
        yield from self._checked(step, "page")
        yield from (line for _, after in proofs for line in after)
        if not (proofs or step.proof):
            yield 'raise AssertionError("The write was sent, but the workflow has no proof of it.")'
        yield ""

    def _action(self, step: Step, page: str) -> Iterator[str]:
        expressions = self.expressions
        target = expressions.locator(step.target, page) if step.target else ""
        texts = list(map(expressions.text, step.with_)) if isinstance(step.with_, list) else None
        given = f"[{', '.join(texts)}]" if texts is not None else expressions.text(str(step.with_ or ""))
        match step.action:
            case "open":
                yield f"{page}.goto({expressions.address(step.open or '')})"
            case "click":
                yield f"{target}.{_CLICKS[step.how]}"
            case "fill":
                yield f"{target}.fill({given})"
            case "select":
                yield f"{target}.select_option(label={given})"
            case "upload":
                yield f"upload({target}, {given})"
            case "download":
                yield f"download({target})"
            case "drag":
                yield f"{target}.drag_to({expressions.locator(step.to or '', page)})"
            case "press":
                yield f"{target or f'{page}.keyboard'}.press({literal(step.press or '')})"
            case "tab":
                yield f"{page} = {page}.context.pages[{(step.tab or 1) - 1}]"
            case "each":
                yield f"for {expressions.variables[step.as_ or '']} in {expressions.variables[step.each or '']}:"
                yield from _indented(self._steps(step.steps, page))
            case "let":
                value = (
                    expressions.text(step.let)
                    if isinstance(step.let, str)
                    else f"[{', '.join(map(expressions.text, step.let or []))}]"
                )
                yield f"{expressions.variables[step.as_ or '']} = {value}"
            case "read":
                yield from self._read(step, target, page)
            case action:
                yield f"{target}.{_METHODS[action]}"

    def _read(self, step: Step, target: str, page: str) -> Iterator[str]:
        expressions, name = self.expressions, self.expressions.variables[step.as_ or ""]
        if step.columns:
            if step.total:
                yield f"expected_rows = last_number({expressions.locator(step.total, page)})"
            yield f"{name} = read_table({target}, [{', '.join(map(literal, step.columns))}]{self._pager(step, page)})"
            yield from [f"assert len({name}) == expected_rows"] * bool(step.total)
            return
        own = [step.target.name or "", *step.target.holding] if step.target else []
        wording = next((text for text in own if template.ANY in text or template.NUMBER in text), None)
        yield f"{name} = " + (f"part_of({target}, {expressions.wanted(wording)})" if wording else f"value_of({target})")

    def _live(self, check: Check, page: str, *, counts: bool = True) -> Iterator[str]:
        expressions = self.expressions
        if check.url:
            yield f"expect_address({page}, {expressions.address(check.url)})"
        for text in check.shows:
            yield f"expect({expressions.locator(text, page)}.first).to_be_visible()"
        if check.value:
            yield f"expect_value({expressions.locator(check.value, page)}, {expressions.wanted(check.equals or '')})"
        if check.count and counts:
            yield self._claim(check, _VERDICTS[check.count].format(now=self._matches(check, page)))

    def _proof(self, check: Check) -> tuple[list[str], list[str]]:
        """The lines before the write, and those after it."""
        if not check.is_proof:
            return [], list(self._live(check, "page"))
        number, count = next(self.numbers), check.backend.count if isinstance(check.backend, Backend) else check.count
        now, baseline = f"stored_{number}()", f"before_{number}"
        before = [*["here = page.url"] * (check.load == HERE), f"def {now}:", *_indented(self._reading(check)), ""]
        if count in ("one_more", "more", "none") and not check.created and self.workflow.writes:
            before.append(f"{baseline} = {now}")
            before += [f'assert any({baseline}), "The record is not listed, so its removal could not be proved"'] * (
                count == "none"
            )
        after = [f"expect_address(page, {self.expressions.address(check.created)})"] if check.created else []
        return before, [*after, self._claim(check, _VERDICTS[count].format(now=now, before=baseline) if count else now)]

    def _reading(self, check: Check) -> Iterator[str]:
        expressions = self.expressions
        if isinstance(backend := check.backend, Backend):
            headers = ", ".join(f"{literal(name)}: {expressions.text(text)}" for name, text in backend.headers.items())
            fields = self._wanted(getattr(backend, backend.count))
            yield f"return records(page, {expressions.address(backend.get)}, {{{headers}}}, {fields})"
            return
        url = "page.url" if check.created else HERE if check.load == HERE else expressions.address(check.load or "")
        way = [f"load(side, {url})", *self._steps(check.steps, "side")]
        if check.fetches:
            way = [f"with fetching(side, {self._request(check.fetches)}):", *_indented(way)]
        yield "with page.context.new_page() as side:"
        yield from _indented([*way, *self._live(check, "side", counts=False)])
        yield f"    return {self._matches(check, 'side') if check.count else True}"

    def _matches(self, check: Check, page: str) -> str:
        found = self.expressions.locator(
            getattr(check, check.count or ""), page, in_parts=bool(check.one_more or check.more)
        )
        return f"matches({found}{f', has={self._wanted(check.has)}' * bool(check.has)}{self._pager(check, page)})"

    def _request(self, request: str) -> str:
        method, address = request.split(" ", 1)
        return f"{literal(method)}, {self.expressions.address(address)}"

    def _pager(self, part: Step | Check, page: str) -> str:
        return f", next_page={self.expressions.locator(part.next, page)}" if part.next else ""

    def _wanted(self, fields: dict[str, str]) -> str:
        return (
            "{" + ", ".join(f"{literal(name)}: {self.expressions.wanted(text)}" for name, text in fields.items()) + "}"
        )

    def _claim(self, check: Check, test: str) -> str:
        return f"eventually(lambda: {test}, {literal(plain_slots(check_sentence(check)))})"


def _comment(text: str) -> str:
    return "# " + "".join(filter(str.isprintable, template.squeeze(text)))


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (line and f"    {line}" for line in lines)


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _helpers_for(code: str) -> list[str]:
    needed: set[str] = set()
    while more := _names_in("\n".join([code, *(_HELPERS[name] for name in needed)])) & _HELPERS.keys() - needed:
        needed |= more
    return [name for name in _HELPERS if name in needed]


def _imports(used: set[str]) -> str:
    lines = []
    for module, group in itertools.groupby((name for name in _IMPORTS if name in used), _IMPORTS.get):
        names = ", ".join(group).replace("PlaywrightTimeout", "TimeoutError as PlaywrightTimeout")
        is_whole = names == module != "datetime"
        lines.append(
            "\n" * str(module).startswith("playwright")
            + (f"import {module}" if is_whole else f"from {module} import {names}")
        )
    return "\n".join(lines)
