"""Helpers for the agent's tests."""

import re

MAIL = "Send ana@example.com a mail with the subject Lunch that says See you at noon"
VALUES = {"recipient": "bo@example.com", "subject": "Q3 figures", "message": "They are in"}


def mails(site):
    return [(mail["to"], mail["subject"], mail["body"]) for mail in site.sent()]


def scripted(*moves):
    """A character that makes these calls, one in each reply. A `ref` is given as `role name`, and found on the page.

    What it was told is kept in `character.turns`.
    """

    def character(talk):
        character.turns, character.brief = talk.turns, talk.brief
        if len(talk.turns) >= len(moves):
            return [("give_up", {"reason": "The script has ended."})]
        tool, given = moves[len(talk.turns)]
        if "ref" in given and not re.fullmatch(r"e\d+", given["ref"]):
            thing = talk.first(*given["ref"].split(" ", 1))
            given = given | {"ref": thing.ref if thing else "absent"}
        return [(tool, given)]

    return character


def click(ref, **more):
    return "click", {"ref": ref, **more}


def fill(ref, text):
    return "fill", {"ref": ref, "text": text}


def finish(**parameters):
    return "finish", {"summary": "Done.", "parameters": parameters}


SIGN_IN = (fill("textbox Username", "demo"), fill("password Password", "${password}"), click("button Log in"))
