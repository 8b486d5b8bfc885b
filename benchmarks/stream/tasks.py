"""Three applications, with two tasks each and ten requests for each task."""

from ..first_tries.task import Tables, Values, the
from .task import App, Change, Script, Task

TURNS = 10


def _price_set(tables: Tables, values: Values) -> None:
    the(tables["products"], name=values["product"])["price"] = values["price"]


def _mail_sent(tables: Tables, values: Values) -> None:
    mail = {"to": values["recipient"], "cc": "", "subject": values["subject"], "body": values["message"]}
    tables["sent"].append(mail)
    tables["received"].append(mail | {"recipients": [values["recipient"]]})


def _contact_added(tables: Tables, values: Values) -> None:
    tables["contacts"].append({"firstname": values["first"], "surname": values["last"], "email": values["address"]})


SET_PRICE = Task(
    "set a price",
    "Sign in as admin. Set the price of the product {product} to {price}",
    [
        ("Walnut desk", "84.50"),
        ("Oak lamp", "19.99"),
        ("Ash lamp shade", "7.25"),
        ("Teak bench", "240.00"),
        ("Elm tray", "12.40"),
        ("Pine lamp", "31.10"),
        ("Walnut desk", "79.00"),
        ("Maple bowl", "1050.75"),
        ("Cedar chest", "66.60"),
        ("Birch lamp", "0.95"),
    ],
    _price_set,
    Script(
        listed=r"/product/\?q=",
        way=("Products",),
        search=(r"/product/$", "product"),
        start="{product}",
        fields={"price": "Price:"},
        submit="Save",
    ),
)
ADD_SUPPLIER = Task(
    "add a supplier",
    "Sign in as admin. Add the supplier {name}",
    [
        ("Harbour Timber",),
        ("Acme",),
        ("O'Neill Fittings",),
        ("Nordlicht GmbH",),
        ("Müller Holz",),
        ("Fern & Field",),
        ("Harbour Timber North",),
        ("Quayside Glass",),
        ("Delta",),
        ("Kite Fasteners",),
    ],
    lambda tables, values: tables["suppliers"].append({"name": values["name"]}),
    Script(
        listed=r"/(supplier|vendor)/(\?.*)?$",
        way=("Suppliers|Vendors",),
        start="Add (supplier|vendor)",
        fields={"name": "Name:"},
        submit="Save",
    ),
)
SEND_MAIL = Task(
    "send a mail",
    "Sign in as alice@example.test. Send {recipient} a mail with the subject {subject} that says {message}",
    [
        ("bo@example.net", "Lunch", "See you at noon"),
        ("ana@example.net", "Invoice 1042", "The invoice is paid"),
        ("bo@example.net", "Lunch", "Make it one o'clock"),
        ("chen.wei@example.org", "Grüße", "Greetings from Köln"),
        ("dee+shop@example.net", "Order 77", "It ships on Monday"),
        ("eli@example.org", "Keys", "They are at the desk"),
        ("ana@example.net", "Invoice 1043", "This one is paid too"),
        ("bo@example.net", "Lunch", "Friday suits me"),
        ("fay@example.net", "Q3 figures", "Sales rose by 4%"),
        ("gus@example.org", "Thanks", "The parcel came today"),
    ],
    _mail_sent,
    Script(
        listed="_task=mail&_mbox=Sent",
        way=("Sent", "Mail"),
        start="Compose",
        fields={"recipient": "To", "subject": "Subject", "message": "Message Body"},
        submit="Send",
    ),
)
ADD_CONTACT = Task(
    "add a contact",
    "Sign in as alice@example.test. Add a contact with the first name {first}, the surname {last}, at {address}",
    [
        ("Mina", "Okafor", "mina@example.net"),
        ("Jonas", "Berg", "jonas.berg@example.org"),
        ("Mina", "Okada", "okada@example.net"),
        ("Seán", "O'Neill", "sean@example.org"),
        ("Li", "Na", "li.na@example.net"),
        ("Tomas", "Berg", "tomas@example.org"),
        ("Ruth", "Adler-Katz", "ruth@example.net"),
        ("Omar", "Haddad", "omar+work@example.org"),
        ("Jonas", "Bergmann", "bergmann@example.net"),
        ("Ines", "Duarte", "ines@example.org"),
    ],
    _contact_added,
    Script(
        listed="_task=addressbook",
        way=("Contacts",),
        start="Create|(Create|Add)( new)? contact",
        fields={"first": "First Name", "last": "Last Name", "address": "Email"},
        submit="Save",
    ),
)
OPEN_ISSUE = Task(
    "open an issue",
    "Sign in as alice. Open an issue titled {title} that says {body}",
    [
        ("Coupons expire early", "They end a day too soon"),
        ("Add a wish list", "Three customers asked for it"),
        ("Slow search", "It takes 9 seconds"),
        ("Typo on the front page", "The banner says Wellcome"),
        ("VAT is 19%", "The footer still shows 16%"),
        ("Export orders", "Accounting wants a CSV file"),
        ("Dark theme", "The logo is hard to see"),
        ("Coupons expire late", "They last a day too long"),
        ("Größe is cut off", "The label is too narrow"),
        ("Update the imprint", "We have a new address"),
    ],
    lambda tables, values: tables["issues"].append({"title": values["title"], "body": values["body"], "closed": 0}),
    Script(
        listed=r"/alice/\w+/issues(\?.*)?$",
        way=(r"Issues \d+",),
        start="New Issue",
        fields={"title": "Title", "body": "Leave a comment"},
        submit="Create Issue",
    ),
)
COMMENT = Task(
    "comment on an issue",
    "Sign in as alice. Comment on the issue {issue} with the text {text}",
    [
        ("Wrong total in the basket", "Seen again today"),
        ("Broken link in the checkout", "Fixed on staging"),
        ("Missing photo in the catalogue", "The file was renamed"),
        ("Wrong total in the basket", "It is a rounding error"),
        ("Add a wish list", "Planned for May"),
        ("Broken link in the basket", "It points at the old shop"),
        ("Wrong total in the checkout", "Seen again today"),
        ("Export orders", "Done by Friday"),
        ("Slow search in the catalogue", "An index helps"),
        ("Slow search in the basket", "Down to 2 seconds"),
    ],
    lambda tables, values: tables["comments"].append({"issue": values["issue"], "content": values["text"]}),
    Script(
        listed=r"/issues/\d+",
        way=("{issue}", r"Issues \d+"),
        search=(r"/issues$", "issue"),
        start="(?!)",
        fields={"text": "Leave a comment"},
        submit="Comment",
    ),
)

APPS = {
    "django": App(
        "/admin/",
        (SET_PRICE, ADD_SUPPLIER),
        (
            Change("release", "release 3.2 becomes 5.2", 3),
            Change("login", "the login gets a new label, button and box to tick", 5),
            Change("list", "the suppliers move, and their old addresses answer 404", 7),
        ),
    ),
    "roundcube": App("/", (SEND_MAIL, ADD_CONTACT), (Change("skin", "the skin Elastic becomes Larry", 5),)),
    "gitea": App(
        "/alice/shop",
        (OPEN_ISSUE, COMMENT),
        (Change("repository", "the repository is renamed, and its old addresses redirect", 5),),
    ),
}
