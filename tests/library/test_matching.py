"""Which workflow a sentence chooses, and with which values."""

import random
import time
from pathlib import Path

import pytest

from tests.support.shelf import SITE, publish, workflow
from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.library.matching.wording import LONGEST_SENTENCE, tidy
from wellworn.library.versions.lifecycle import open_library
from wellworn.library.versions.matcher import Match, Miss, checked_pick, match

NOTE = "Send ${to} a mail with the subject ${subject}"
MAIL = {"to": "ana@example.com", "subject": "Lunch"}
STATUS = {"type": "string", "example": "shipped", "enum": ["shipped", "on hold", "cancelled"]}
ANN = {"name": "Ann Lee"}
SHELF = [
    ("send-note", NOTE, MAIL, []),
    ("send-mail", NOTE + " that says ${message}", MAIL | {"message": "See you at noon"}, []),
    ("change-phone", "Change the phone number of ${name} to ${phone}", ANN | {"phone": "555-0188"}, ["name"]),
    ("delete-contact", "Delete the contact ${name}", ANN, ["name"]),
    ("delete-group", "Delete the contact group ${group}", {"group": "Family"}, ["group"]),
    ("add-contact", "Add the contact ${name} with the email ${email}", ANN | {"email": "ann@example.com"}, []),
    ("list-contacts", "List all contacts", {}, []),
    ("set-price", "Change the price of the product ${a} to ${b}", {"a": "Walnut bench", "b": "19.50"}, ["a"]),
    ("set-status", "Set the status of order ${order} to ${status}", {"order": "A-1001", "status": STATUS}, ["order"]),
    ("invite", "Invite ${people} to the project ${project}", {"people": ["a@example.com"], "project": "Ion"}, []),
    ("book-room", "Book room ${room} for ${day}", {"room": "7", "day": "2025-03-31"}, []),
    ("transfer", "Transfer ${sum} from ${a} to ${b}", {"sum": "10", "a": "Savings", "b": "Cash"}, []),
    ("upload", "Upload ${f} to the folder ${to}", {"f": {"type": "file", "example": "a.txt"}, "to": "Inbox"}, ["to"]),
    ("close-support-ticket", "Close the ticket ${ticket}", {"ticket": "1"}, ["ticket"]),
    ("close-sales-ticket", "Close the ticket ${ticket}", {"ticket": "1"}, ["ticket"]),
]


def labelled():
    sections = {}
    for line in Path(__file__).with_name("task_sentences.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            rows = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            rows.append([cell[1:-1].split(", ") if cell[0] == "[" else cell for cell in line.split(" | ")])
    return sections


@pytest.fixture
def library():
    library = open_library()
    library.db.execute("PRAGMA synchronous = OFF")
    for name, task, parameters, keys in SHELF:
        publish(library, workflow(name, task, parameters, keys=keys))
    return library


def chosen(library, sentence, site=None):
    found = match(library, tidy(sentence), site)
    if isinstance(found, Miss):
        return None
    return [found.version.name, *(found.values[name] for name in template.names(found.version.task))]


def test_there_are_enough_sentences_and_near_misses():
    total = sum(map(len, labelled().values()))
    assert total >= 100
    assert len(labelled()["near miss"]) >= total / 3


def test_every_sentence_in_a_workflows_own_wording_is_matched(library):
    rows = labelled()["own wording"]
    assert [[row[0], *(chosen(library, row[0]) or [])] for row in rows] == rows


def test_no_near_miss_or_other_wording_is_matched(library):
    sentences = [row[0] for kind in ("near miss", "other wording") for row in labelled()[kind]]
    assert {sentence: found for sentence in sentences if (found := chosen(library, sentence))} == {}


def test_a_right_pick_for_another_wording_is_accepted(library):
    for sentence, name, *values in labelled()["other wording"]:
        version = library.current(name)
        spans = dict(zip(template.names(version.task), values, strict=True))
        found = checked_pick(version, spans, sentence, [version])
        assert isinstance(found, Match), (sentence, found)
        assert found.values == spans


@pytest.mark.parametrize(
    ("sentence", "name", "spans"),
    [
        ("Don't remove Ann Lee", "delete-contact", ANN),
        ("Archive the contact Ann Lee", "delete-contact", ANN),
        ("Remove Ann Lee if she has left", "delete-contact", ANN),
        ("Remove Ann Lee if she has left", "delete-contact", {"name": "Ann Lee if she has left"}),
        ("Remove Ann Lee and Anna Lee", "delete-contact", ANN),
        ("Remove Ann Lee and call her", "delete-contact", ANN),
        ("Remove Ann Leeds", "delete-contact", ANN),
        ("Remove Ann Lee", "delete-contact", {"name": "Ann"}),
        ("Remove that contact", "delete-contact", ANN),
        ("Mail bo@example.com", "send-note", {"to": "bo@example.com"}),
        ("Mail bo@example.com", "send-note", {"to": "bo@example.com", "subject": "Lunch"}),
        ("Oak table now costs 120.50", "set-price", {"a": "Oak table", "b": "120"}),
        ("Shut ticket 12", "close-sales-ticket", {"ticket": "12"}),
    ],
)
def test_a_wrong_pick_is_refused_in_code(library, sentence, name, spans):
    assert isinstance(checked_pick(library.current(name), spans, sentence, library.select()), Miss)


def test_any_text_in_quotes_comes_back_as_it_was(library):
    chance = random.Random(5)
    bits = ["if", "not", "that says", "a mail with the subject", "to", ",", ".", "%", "_", "'", "${x}", "\\", "é", "\n"]
    for _ in range(300):
        subject, message = (" ".join(chance.choices(bits, k=chance.randint(1, 6))) for _ in range(2))
        sentence = f'Send bo@example.com a mail with the subject "{subject}" that says "{message}"'
        assert chosen(library, sentence) == ["send-mail", "bo@example.com", subject, message]


def test_the_site_tells_equal_tasks_apart(library):
    publish(library, workflow("other", "Delete the contact ${name}", ANN, site="https://other.example"))
    assert match(library, "Delete the contact Bo Li").is_tie
    assert chosen(library, "Delete the contact Bo Li", SITE) == ["delete-contact", "Bo Li"]
    assert chosen(library, "Delete the contact Bo Li", "https://other.example") == ["other", "Bo Li"]
    assert chosen(library, "Delete the contact Bo Li", "https://third.example") is None


def test_a_shorter_wording_does_not_stand_in_for_one_that_is_out_of_use(library):
    library.add(workflow("urgent", NOTE + " marked urgent", MAIL), "person", "a test")
    found = match(library, "Send bo@example.com a mail with the subject Hi marked urgent")
    assert "urgent@1 does this task, but it is only a candidate" in found.reason


def test_a_hostile_sentence_is_answered_quickly(library):
    publish(
        library,
        workflow("many", " to ".join(f"${{p{n}}}" for n in range(8)) + " end", {f"p{n}": "x" for n in range(8)}),
    )
    started = time.process_time()
    for filler in (" to x", " 'a", ' "', " that says", " and", "@", " ", "1"):
        tail = (filler * LONGEST_SENTENCE)[: LONGEST_SENTENCE - 80]
        for start in ("a", "Send bo@example.com a mail with the subject", "Invite", "Book room 1 for"):
            match(library, tidy(f"{start} {tail} to the project end x"))
    assert time.process_time() - started < 10


@pytest.mark.parametrize("sentence", ["", "  ", "x" * (LONGEST_SENTENCE + 1), "Delete \udcff"])
def test_what_cannot_be_a_task_is_bad_input(sentence):
    with pytest.raises(BadInput):
        tidy(sentence)


MEMBER = "把${name}加入会员名单"


@pytest.mark.parametrize(
    ("task", "example", "sentence", "value"),
    [
        (MEMBER, "张三", "把李四加入会员名单", "李四"),
        (MEMBER, "张三", "请把欧阳娜娜加入会员名单。", "欧阳娜娜"),
        (MEMBER, "张三", "麻烦帮我把「如果 工作室」加入会员名单，谢谢！", "如果 工作室"),
        (f"请{MEMBER}。", "张三", "把Ann Lee加入会员名单", "Ann Lee"),
        (MEMBER, "张三", "不要把李四加入会员名单", None),
        (MEMBER, "张三", "把李四不加入会员名单", None),
        (MEMBER, "张三", "把李四如果他已付款加入会员名单", None),
        (MEMBER, "张三", "把李四（付款的话）加入会员名单", None),
        (MEMBER, "张三", "把李四和王五加入会员名单", None),
        (MEMBER, "张三", "把李四加入会员名单吗", None),
        ("删除联系人${name}", "张三", "删除联系人李四，除非他还有订单", None),
        ("删除联系人${name}", "张三", "删除联系人李四。", "李四"),
        ("关闭工单${name}", "T-1001", "关闭工单T-1002如果已解决", None),
        ("请假${name}天", "3", "请假5天", "5"),
        ("Lösche den Kontakt ${name}", "Ann Lee", "Lösche den Kontakt Jörg Meier.", "Jörg Meier"),
        ("Lösche den Kontakt ${name}", "Ann Lee", "Lösche den Kontakt Jörg Meier nicht", None),
        ("Lösche den Kontakt ${name}", "Ann Lee", "Lösche den Kontakt Jörg nicht", None),
        ("Lösche den Kontakt ${name}", "Ann Lee", "Lösche den Kontakt „Jörg von Meier“", "Jörg von Meier"),
        ("Удалить контакт ${name}", "Иван Петров", "Удалить контакт Анна Котова если ушла", None),
        ("${name}を会員に追加", "山田", "佐々木を会員に追加", None),
        ("${name}を会員に追加", "山田", "鈴木を会員に追加", "鈴木"),
        ("${name}を会員に追加", "山田", "もし鈴木を会員に追加", None),
    ],
)
def test_other_languages(task, example, sentence, value):
    library = open_library()
    publish(library, workflow("task", task, {"name": example}, keys=["name"]))
    assert chosen(library, sentence) == (value and ["task", value])


def test_a_models_pick_is_checked_in_chinese_and_refused_in_an_unknown_language():
    library = open_library()
    publish(library, workflow("join", MEMBER, {"name": "张三"}))
    [version] = library.select("state = 'validated'")
    assert checked_pick(version, {"name": "李四"}, "让李四成为会员", [version]).values == {"name": "李四"}
    for sentence in ("别让李四成为会员", "如果可以就让李四成为会员", "李四を会員にしないで"):
        assert isinstance(checked_pick(version, {"name": "李四"}, sentence, [version]), Miss)


def test_the_nearest_wordings_are_suggested(library):
    publish(library, workflow("join", MEMBER, {"name": "张三"}))
    assert MEMBER in match(library, "将李四加入会员名单").reason
    assert "“Delete the contact ${name}”" in match(library, "Get rid of the contact Ann Lee").reason
    assert match(library, "Water my plants").reason == "No validated workflow does this task."
