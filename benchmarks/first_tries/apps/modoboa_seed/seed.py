import os

from modoboa.admin.models import Alias, Domain, Mailbox
from modoboa.core.models import LocalConfig, User
from modoboa.lib.permissions import grant_access_to_object

config = LocalConfig.objects.get()
config.parameters.set_values(
    dict.fromkeys(("enable_api_communication", "check_new_versions", "send_statistics"), False), app="core"
)
checks = ("mx", "spf", "dkim", "dmarc", "autoconfig", "dnsbl")
config.parameters.set_values({f"enable_{check}_checks": False for check in checks}, app="admin")
config.parameters.set_values({"enabled_pdfcredentials": False}, app="pdfcredentials")
config.save()

admin = User.objects.get(username="alice")
admin.language = "de"
admin.set_password(os.environ["PASSWORD"])
admin.save()

PEOPLE = {
    "anna.berg": "Anna Berg",
    "hanna.berg": "Hanna Berg",
    "anna.berger": "Anna Berger",
    "jan.mueller": "Jan Müller",
    "jana.mueller": "Jana Müller",
    "oezlem.kaya": "Özlem Kaya",
    "tim.weiss": "Tim Weiß",
    "tim.weisser": "Tim Weißer",
    "lea.roth": "Lea Roth",
    "uwe.rothe": "Uwe Rothe",
}
for place, name in enumerate(["druckerei", "druckerei-nord", "weingut", "weingut-shop", "radladen"]):
    domain = Domain(name=f"{name}.test", quota=0, default_mailbox_quota=500, enable_dns_checks=False)
    domain.save(creator=admin)
    for number, (address, person) in enumerate(PEOPLE.items()):
        full, (first, last) = f"{address}@{domain.name}", person.split()
        user = User.objects.create(
            username=full,
            email=full,
            first_name=first,
            last_name=last,
            language="de",
            secondary_email=f"{address[0]}{last[0].lower()}{170 + 31 * place + 3 * number}@privat.test",
        )
        user.role = "SimpleUsers"
        grant_access_to_object(admin, user, is_owner=True)
        Mailbox(address=address, domain=domain, user=user, quota=200 + 50 * number + 10 * place).save(creator=admin)
    for number, address in enumerate(["info", "info-alt", "messe", "messe2025", "rechnung", "rechnungen"]):
        alias = Alias(address=f"{address}@{domain.name}", domain=domain)
        alias.save(creator=admin)
        alias.set_recipients([f"{list(PEOPLE)[number + place]}@{domain.name}"])
