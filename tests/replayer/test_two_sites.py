"""One workflow on two sites, each with its own login and secret."""

import pytest

from tests.support.pagesite import PageSite
from tests.support.shopsite import Shop, outbox, search, send, sign_in, with_login
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.teaching.compiling import compile_to_file

SHOP_WORD, MAIL_WORD = "plum-otter-4471", "teal-heron-9035"


@pytest.fixture
def mail(pages):
    Shop(pages)
    with_login(pages, SHOP_WORD)
    with PageSite() as mail:
        outbox(mail)
        with_login(mail, MAIL_WORD)
        yield mail


def passwords_sent_to(site):
    return {fields["word"] for _, _, fields in site.requests if "word" in fields}


def test_a_value_is_carried_from_one_site_to_the_other(pages, mail, teach, replay):
    async def perform(page):
        await sign_in(page, SHOP_WORD)
        await search(page, "Elm stool")
        await page.wait_for_load_state("networkidle")  # the page must be seen before it is left
        await page.goto(mail.url)
        await sign_in(page, MAIL_WORD)
        await send(page, "Elm stool", "35")

    secrets = {"shop": SHOP_WORD, "mail": MAIL_WORD}
    file = teach(pages.url, perform, {"name": "Elm stool"}, secrets=secrets)
    assert [login.site for login in file.workflow.other_logins] == [mail.url]
    for name in ("Oak table XL", "Oak table"):  # the second with the saved sessions
        assert replay(file, {"name": name}, secrets=secrets).status == "succeeded"
    assert mail.records[1:] == [{"subject": "Oak table XL", "text": "180"}, {"subject": "Oak table", "text": "120"}]
    assert (passwords_sent_to(pages), passwords_sent_to(mail)) == ({SHOP_WORD}, {MAIL_WORD})

    result = replay(file, {"name": "Elm stool"}, secrets=secrets | {"mail": "wrong-word"})
    assert (result.status, result.cause, len(mail.records)) == ("failed", "login", 3)
    with pytest.raises(BadInput, match="--site moves one site"):
        prepare(file, {"name": "Elm stool"}, site="https://test.example.com", secrets=secrets)


def test_use_keeps_two_secrets_of_one_name_apart(pages, mail, record, replay, tmp_path):
    async def look_up(page):
        await sign_in(page, SHOP_WORD)
        await search(page, "Elm stool")

    async def tell(page):
        await sign_in(page, MAIL_WORD)
        await send(page, "Hello there", "Nice day")

    trace = record(pages.url, look_up, {"name": "Elm stool"}, secrets={"password": SHOP_WORD})
    compile_to_file(trace, tmp_path / "price.yaml", outputs={"price": "35"})
    trace = record(mail.url, tell, {"subject": "Hello there", "text": "Nice day"}, secrets={"password": MAIL_WORD})
    compile_to_file(trace, tmp_path / "tell.yaml", name="tell")
    (tmp_path / "both.yaml").write_text(
        f"wellworn: 2\nname: both\ntask: Tell the price of ${{name}}\nsite: {pages.url}\n"
        "parameters: {name: {type: string}}\n"
        "steps:\n  - use: price.yaml\n  - use: tell.yaml\n    with: {subject: '${name}', text: 'It costs ${price}'}\n"
    )
    file = workflow_file.load(tmp_path / "both.yaml")
    assert file.workflow.secrets == ["password", "tell_password"]
    result = replay(file, {"name": "Oak table"}, secrets={"password": SHOP_WORD, "tell_password": MAIL_WORD})
    assert (result.status, mail.records[1:]) == ("succeeded", [{"subject": "Oak table", "text": "It costs 120"}])
    assert (passwords_sent_to(pages), passwords_sent_to(mail)) == ({SHOP_WORD}, {MAIL_WORD})


def test_a_site_that_had_no_login_is_never_given_the_other_ones_password(pages, teach, replay):
    Shop(pages)
    with_login(pages, SHOP_WORD)

    async def perform(page):
        await sign_in(page, SHOP_WORD)
        await page.goto(mail.url)
        await send(page, "Hello there", "Nice day")

    with PageSite() as mail:
        outbox(mail)
        file = teach(pages.url, perform, {"subject": "Hello there"}, secrets={"shop": SHOP_WORD})
        with pytest.raises(BadInput, match="--site moves one site"):
            prepare(file, {"subject": "Again"}, site="https://test.example.com", secrets={"shop": SHOP_WORD})
        with_login(mail, MAIL_WORD)
        assert replay(file, {"subject": "Again"}, secrets={"shop": SHOP_WORD}).status == "failed"
        assert passwords_sent_to(mail) == set()
