"""Steps, checks and proofs as lines of Python."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import assert_never

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import (
    AtAddress,
    BackendFunction,
    BackendRequest,
    Condition,
    Counted,
    CreatedPage,
    FreshPage,
    HasValue,
    LivePage,
    PageOfWrite,
    Shows,
    conditions_of,
    count_of,
    place_of_check,
)
from wellworn.core.workflow.model import Backend, Check, Dialog, Parameter, Step, Workflow
from wellworn.core.workflow.step_kinds import (
    CallFunction,
    Click,
    Download,
    Drag,
    Fill,
    ForEach,
    Hover,
    IfPresent,
    IfValue,
    Let,
    OpenPage,
    PressKey,
    ReadTable,
    ReadText,
    Select,
    SetChecked,
    StepKind,
    SwitchTab,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import parts
from wellworn.core.workflow.write_plan import proof_of
from wellworn.export.expressions import Expressions, literal
from wellworn.review.sentences import check_sentence, plain_slots

_OWN_NAMES = ("page", "side", "here", "opened", "run", "expected_rows", "SITE")
_VERDICTS = {
    "one": "{now} == [True]",
    "none": "not any({now})",
    "one_more": "sum({now}) == sum({before}) + 1",
    "more": "sum({now}) > sum({before})",
}
_TICKS = {"checked": "check()", "unchecked": "uncheck()"}
_CLICKS = {None: "click()", "double": "dblclick()", "right": 'click(button="right")'}


class ScriptWriter:
    def __init__(self, workflow: Workflow, reserved: Iterable[str]) -> None:
        """`reserved` are the names that the rest of the script needs for itself."""
        self.workflow = workflow
        read = [part.as_ for _, part in parts(workflow) if isinstance(part, Step) and part.as_]
        self.expressions = Expressions([*workflow.parameters, *workflow.secrets, *read], [*reserved, *_OWN_NAMES])
        self._proof_numbers = itertools.count(1)

    def function(self) -> Iterator[str]:
        names = self.expressions.variables
        yield f"def run({', '.join(['page', *(names[name] for name in self.workflow.parameters)])}):"
        yield from _indented(self._body())

    def main(self) -> Iterator[str]:
        yield 'if __name__ == "__main__":'
        yield "    parser = argparse.ArgumentParser(add_help=False)"
        for name, parameter in self.workflow.parameters.items():
            yield f"    parser.add_argument({', '.join(self._flag(name, parameter))})"
        yield "    values = vars(parser.parse_args())"
        yield f"    with new_page({self._browser_options()}) as page:"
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
        if options := self._browser_options():
            yield f"@pytest.mark.browser_context_args({options})"
        yield f"def test_{re.sub(r'[^A-Za-z0-9]', '_', self.workflow.name)}(page):"
        yield f"    run({', '.join(given)})"

    def _browser_options(self) -> str:
        options = self.workflow.browser.playwright_options() if self.workflow.browser else {}
        return ", ".join(f"{name}={value!r}" for name, value in options.items())

    def _flag(self, name: str, parameter: Parameter) -> Iterator[str]:
        yield literal(f"--{name}")
        if parameter.type == "list":
            yield 'nargs="*"'
        if (variable := self.expressions.variables[name]) != name:
            yield f"dest={literal(variable)}"
        if parameter.enum:
            yield f"choices={parameter.enum!r}"
        yield "required=True" if parameter.default is None else f"default={parameter.default!r}"

    def _body(self) -> Iterator[str]:
        workflow = self.workflow
        expressions = self.expressions
        for name in workflow.secrets:
            yield f"{expressions.variables[name]} = os.environ[{literal(f'WELLWORN_SECRET_{name.upper()}')}]"
        for target in (step.target for step in workflow.interruptions if step.target):
            yield f"page.add_locator_handler({expressions.locator(target, 'page')}, lambda found: found.click())"
        if any(isinstance(part, Backend) and (part.page_headers or part.has) for _, part in parts(workflow)):
            yield "note_requests(page)"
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
        for field, text in step.untouched.items():
            yield f"if {self.expressions.locator(field, page)}.is_visible():"
            yield from _indented(self._live(Check(value=field, equals=text), page))
        for check in step.before:
            yield from self._live(check, page)
        lines = list(self._action(kind_of_step(step), page))
        for sends in reversed(step.sends):
            lines = [f"with sending({page}, {self._request(sends.request)}):", *_indented(lines)]
        if step.opens_tab:
            lines = [f"with {page}.expect_popup() as opened:", *_indented(lines), f"{page} = opened.value"]
        if step.dialogs:
            yield f"answer_dialogs({page}, {', '.join(map(self._dialog, step.dialogs))})"
        yield from lines
        for check in step.after:
            yield from self._live(check, page)

    def _dialog(self, dialog: Dialog) -> str:
        answer = None if dialog.answer is None else self.expressions.text(dialog.answer)
        return f"({self.expressions.wanted(dialog.says)}, {dialog.accept}, {answer})"

    def _write(self, step: Step) -> Iterator[str]:
        proofs = [self._proof(check) for check in proof_of(self.workflow, step)]
        yield from ["", comment(f"A write: {plain_slots(step.irreversible or '')}")]
        yield from (line for before, _ in proofs for line in before)
        yield from self._checked(step, "page")
        yield from (line for _, after in proofs for line in after)
        if not (proofs or step.proof):
            yield 'raise AssertionError("The write was sent, but the workflow has no proof of it.")'
        yield ""

    def _action(self, kind: StepKind, page: str) -> Iterator[str]:
        expressions = self.expressions

        def found(target: Target) -> str:
            return expressions.locator(target, page)

        match kind:
            case OpenPage(address):
                yield f"{page}.goto({expressions.address(address)})"
            case Click(target, how):
                yield f"{found(target)}.{_CLICKS[how]}"
            case Hover(target):
                yield f"{found(target)}.hover()"
            case Fill(target, text, old_as):
                if old_as:
                    yield f"{expressions.variables[old_as]} = {found(target)}.input_value()"
                yield f"{found(target)}.fill({expressions.text(text)})"
            case Select(target, str(pattern)) if template.has_wildcard(pattern):
                option = f'{found(target)}.locator("option").filter(has_text={expressions.wanted(pattern)})'
                yield f"{found(target)}.select_option(element={option}.element_handle())"
            case Select(target, options):
                yield f"{found(target)}.select_option(label={expressions.texts(options)})"
            case SetChecked(target, state):
                yield f"{found(target)}.{_TICKS[state]}"
            case Upload(target, files):
                yield f"upload({found(target)}, {expressions.texts(files)})"
            case Download(target):
                yield f"download({found(target)})"
            case Drag(target, to):
                yield f"{found(target)}.drag_to({found(to)})"
            case ReadText():
                yield self._read_text(kind, page)
            case ReadTable():
                yield from self._read_table(kind, page)
            case PressKey(key, within):
                keyboard = found(within) if within else f"{page}.keyboard"
                yield f"{keyboard}.press({literal(key)})"
            case SwitchTab(number):
                yield f"{page} = {page}.context.pages[{number - 1}]"
            case ForEach(items, name, steps):
                yield f"for {expressions.variables[name]} in {expressions.variables[items]}:"
                yield from _indented(self._steps(steps, page))
            case Let(name, value):
                yield f"{expressions.variables[name]} = {expressions.texts(value)}"
            case CallFunction() | IfPresent() | IfValue() | WaitUntil():
                raise AssertionError("`export` refuses a workflow that calls a function, has a branch or waits.")
            case _:
                assert_never(kind)

    def _read_text(self, read: ReadText, page: str) -> str:
        variable = self.expressions.variables[read.name]
        found = self.expressions.locator(read.target, page)
        for text in (read.target.name or "", *read.target.holding):
            if template.has_wildcard(text):
                return f"{variable} = part_of({found}, {self.expressions.wanted(text)})"
        return f"{variable} = value_of({found})"

    def _read_table(self, read: ReadTable, page: str) -> Iterator[str]:
        variable = self.expressions.variables[read.name]
        rows = self.expressions.locator(read.rows, page)
        if read.total:
            yield f"expected_rows = last_number({self.expressions.locator(read.total, page)})"
        columns = ", ".join(map(literal, read.columns))
        yield f"{variable} = read_table({rows}, [{columns}]{self._pager(read.next_page, page)})"
        if not (read.next_page or read.is_first_page_enough):
            yield f"expect_no_pager({page})"
        if read.rename:
            titles = ", ".join(literal(read.rename.get(name, name)) for name in read.columns)
            yield f"{variable} = [dict(zip([{titles}], row.values())) for row in {variable}]"
        if read.total:
            yield f"assert len({variable}) == expected_rows"

    def _live(self, check: Check, page: str) -> Iterator[str]:
        return (self._condition(condition, check, page) for condition in conditions_of(check))

    def _condition(self, condition: Condition, check: Check, page: str) -> str:
        expressions = self.expressions
        match condition:
            case AtAddress(address):
                return f"expect_address({page}, {expressions.address(address)})"
            case Shows(target):
                return f"expect({expressions.locator(target, page)}.first).to_be_visible()"
            case HasValue(target, equals):
                return f"expect_value({expressions.locator(target, page)}, {expressions.wanted(equals)})"
            case Counted(count):
                return self._claim(check, _VERDICTS[count].format(now=self._matches(condition, page)))
            case _:
                assert_never(condition)

    def _proof(self, check: Check) -> tuple[list[str], list[str]]:
        """The lines before the write, and those after it."""
        before: list[str] = []
        after: list[str] = []
        match place := place_of_check(check):
            case LivePage():
                return [], list(self._live(check, "page"))
            case FreshPage(address):
                reading = self._page_reading(check, self.expressions.address(address))
            case PageOfWrite():
                before.append("here = page.url")
                reading = self._page_reading(check, "here")
            case CreatedPage(pattern):
                after.append(f"expect_address(page, {self.expressions.address(pattern)})")
                reading = self._page_reading(check, "page.url")
            case BackendRequest(backend):
                reading = self._backend_reading(backend)
            case BackendFunction():
                raise AssertionError("`export` refuses a workflow that calls a function.")
            case _:
                assert_never(place)
        number = next(self._proof_numbers)
        now = f"stored_{number}()"
        baseline = f"before_{number}"
        count = count_of(check)
        before += [f"def {now}:", *_indented(reading), ""]
        if count in ("one_more", "more", "none") and not check.created and self.workflow.writes:
            before.append(f"{baseline} = {now}")
            if count == "none":
                before.append(f'assert any({baseline}), "The record is not listed, so its removal could not be proved"')
        test = _VERDICTS[count].format(now=now, before=baseline) if count else now
        return before, [*after, self._claim(check, test)]

    def _backend_reading(self, backend: Backend) -> Iterator[str]:
        expressions = self.expressions
        headers = ", ".join(f"{literal(name)}: {expressions.text(text)}" for name, text in backend.headers.items())
        options = {
            "body": expressions.quoted(backend.body or "") if backend.post else None,
            "page_headers": repr(backend.page_headers) if backend.page_headers else None,
            "path": backend.in_ and literal(backend.in_),
            "has": self._wanted(backend.has, ids="as_sent()") if backend.has else None,
            "first_page_only": backend.pages and "True",
        }
        given = "".join(f", {name}={code}" for name, code in options.items() if code)
        url = self._backend_url(backend)
        yield f"return records(page, {url}, {{{headers}}}, {self._wanted(backend.fields)}{given})"

    def _backend_url(self, backend: Backend) -> str:
        expressions = self.expressions
        url = expressions.address(backend.address)
        pairs = [
            (name, text)
            for name, texts in backend.query.items()
            for text in ([texts] if isinstance(texts, str) else texts)
        ]
        if pairs:
            query = ", ".join(f"({literal(name)}, {expressions.quoted(text)})" for name, text in pairs)
            url += f" + {literal('&' if '?' in backend.address else '?')} + urlencode([{query}], quote_via=quote)"
        return url

    def _page_reading(self, check: Check, url: str) -> Iterator[str]:
        """Yields code that tests every condition except the count, and then returns the matches to count."""
        lines = [f"load(side, {url})", *self._steps(check.steps, "side")]
        if check.fetches:
            lines = [f"with fetching(side, {self._request(check.fetches)}):", *_indented(lines)]
        returned = "True"
        for condition in conditions_of(check):
            if isinstance(condition, Counted):
                returned = self._matches(condition, "side")
            else:
                lines.append(self._condition(condition, check, "side"))
        yield "with page.context.new_page() as side:"
        yield from _indented([*lines, f"return {returned}"])

    def _matches(self, counted: Counted, page: str) -> str:
        found = self.expressions.locator(counted.target, page, in_parts=counted.count in ("one_more", "more"))
        has = f", has={self._wanted(counted.has)}" if counted.has else ""
        return f"matches({found}{has}{self._pager(counted.next_page, page)})"

    def _request(self, request: str) -> str:
        method, address = request.split(" ", 1)
        return f"{literal(method)}, {self.expressions.address(address)}"

    def _pager(self, next_page: Target | None, page: str) -> str:
        return f", next_page={self.expressions.locator(next_page, page)}" if next_page else ""

    def _wanted(self, fields: dict[str, str], ids: str = "") -> str:
        """`ids` is code for a field that holds an id. Without it, any id matches."""
        codes = {
            name: ids if ids and template.needs_an_id(text) else self.expressions.wanted(text)
            for name, text in fields.items()
        }
        return "{" + ", ".join(f"{literal(name)}: {code}" for name, code in codes.items()) + "}"

    def _claim(self, check: Check, test: str) -> str:
        return f"eventually(lambda: {test}, {literal(plain_slots(check_sentence(check)))})"


def comment(text: str) -> str:
    return "# " + "".join(filter(str.isprintable, template.squeeze(text)))


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (line and f"    {line}" for line in lines)
