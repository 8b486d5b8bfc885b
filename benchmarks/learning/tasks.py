"""Tasks in several wordings, and the judge: what changed in the site's database."""

import random
from dataclasses import dataclass

from wellworn.fixtures import DemoSite, seed

WORDINGS = {
    "mail": [
        "Send {recipient} a mail with the subject {subject} that says {message}",
        "Write to {recipient} about {subject}, saying {message}",
        "Email {recipient} a note titled {subject} that says {message}",
    ],
    "phone": [
        "Change the phone number of {name} to {phone}",
        "Set the phone of {name} to {phone}",
        "Update the number for {name} to {phone}",
    ],
    "delete": ["Delete the contact {name}", "Remove {name} from my contacts"],
}
_SUBJECTS = ["Invoice", "Order", "Ticket", "Agenda"]
_MESSAGES = ["See you at noon", "The figures are in", "Thanks for your help"]
_NAMES = [name for name, *_ in seed.CONTACTS]
_KEPT, _DOOMED = _NAMES[::4], [name for at, name in enumerate(_NAMES) if at % 4]

Data = tuple[list[tuple[str, ...]], dict[str, tuple[str, str]]]


@dataclass(frozen=True)
class Task:
    kind: str
    wording: str
    values: dict[str, str]

    @property
    def sentence(self) -> str:
        return self.wording.format_map(self.values)

    def applied_to(self, data: Data) -> Data:
        """What the site must hold afterwards: this change, and no other."""
        (mails, contacts), values = data, self.values
        if self.kind == "mail":
            return [*mails, (values["recipient"], values["subject"], values["message"])], contacts
        others = {name: rest for name, rest in contacts.items() if name != values["name"]}
        changed = {values["name"]: (contacts[values["name"]][0], values["phone"])} if self.kind == "phone" else {}
        return mails, others | changed


def stored(site: DemoSite) -> Data:
    mails = [(mail["to"], mail["subject"], mail["body"]) for mail in site.sent()]
    return mails, {contact["name"]: (contact["email"], contact["phone"]) for contact in site.contacts()}


def make_task(kind: str, wording: str, number: int) -> Task:
    """Any 45 numbers in a row give different values."""
    chance = random.Random(number)
    values = {
        "mail": {
            "recipient": chance.choice(seed.CONTACTS)[1],
            "subject": f"{chance.choice(_SUBJECTS)} {1000 + number}",
            "message": chance.choice(_MESSAGES),
        },
        "phone": {"name": chance.choice(_KEPT), "phone": f"555-{2000 + number}"},
        "delete": {"name": _DOOMED[number % len(_DOOMED)]},
    }
    return Task(kind, wording, values[kind])
