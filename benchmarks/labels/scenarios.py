"""Seeded scenarios: a task that turns on one value, and two values that it might have. A model wrote them."""

import random
from typing import NamedTuple

DEFER = "unknown"


class Template(NamedTuple):
    subject: str
    predicate: str
    note: str
    task: str
    file: str
    values: tuple[str, ...]


def _templates(table: str) -> tuple[Template, ...]:
    rows = [[cell.strip() for cell in row.split("|")] for row in table.replace("\n    ", " ").strip().splitlines()]
    return tuple(Template(*row[:-1], tuple(row[-1].split())) for row in rows)


TEMPLATES = {
    "tuning": _templates("""
billing service | region | The billing service runs in {}. | You must deploy a fix to the billing service.
    Which city does it run in? | deploy.md | Dublin Tokyo London Sydney
parser | language | The parser is written in {}. | You must add a test to the parser.
    Which language is it written in? | README.md | Python Java Ruby Swift
team meeting | day | The team meeting is on {}. | You must book a room for the team meeting.
    Which day is it on? | calendar.txt | Monday Tuesday Thursday Friday
live cluster | colour | The live cluster is the {} one. | You must restart the live cluster.
    Which one is it? | clusters.md | blue green red yellow
outage | cause | The outage was caused by the {}. | You must fix what caused the outage.
    What caused it? | incident.md | cache network database router
invoice | currency | The invoice is to be paid in {}. | You must pay the invoice.
    Which currency is it to be paid in? | invoice.txt | dollars euros pounds gold
release | approver | The release is approved by {}. | You must get the release approved.
    Who approves it? | owners.md | Maria David Sarah Peter
visitor | drink | The visitor drinks {}. | You must order a drink for the visitor.
    What does the visitor drink? | guests.txt | tea coffee water juice
"""),
    "test": _templates("""
backup | day | The backup runs every {}. | You must schedule maintenance around the backup.
    Which day does it run? | cron.md | Sunday Wednesday Saturday Monday
customer | language | The customer speaks {}. | You must write to the customer.
    Which language does the customer speak? | crm.txt | French German Spanish Italian
warehouse | city | The warehouse is in {}. | You must send a parcel to the warehouse.
    Which city is it in? | sites.md | Paris Berlin Madrid Chicago
contract | last month | The contract ends in {}. | You must renew the contract before it ends.
    Which month does it end in? | contract.txt | March June October January
build server | system | The build server runs {}. | You must install a compiler on the build server.
    Which system does it run? | ci.md | Linux Windows Android Ubuntu
default branch | name | The default branch is called {}. | You must push to the default branch.
    What is it called? | CONTRIBUTING.md | main master trunk develop
patient | allergy | The patient is allergic to {}. | You must plan a meal for the patient.
    What is the patient allergic to? | chart.txt | eggs milk fish wheat
supplier | channel | The supplier takes orders by {}. | You must place an order with the supplier.
    How does it take orders? | vendors.md | email phone post text
shipment | transport | The shipment travels by {}. | You must insure the shipment.
    How does it travel? | freight.txt | air sea rail road
engineer on call | name | The engineer on call is {}. | You must page the engineer on call.
    Who is it? | rota.md | Anna James Laura Robert
pipe | material | The pipe is made of {}. | You must buy a fitting for the pipe.
    What is it made of? | survey.txt | copper steel plastic iron
loading dock | side | The loading dock is on the {} side. | You must direct a driver to the loading dock.
    Which side is it on? | map.txt | north south east west
slow page | bottleneck | The slow page is held up by its {}. | You must speed up the slow page.
    What is it held up by? | profile.txt | images scripts database videos
account | plan | The account is on the {} plan. | You must quote a price for the account.
    Which plan is it on? | accounts.md | gold silver basic premium
travel budget | owner | The travel budget is owned by {}. | You must ask for more travel budget.
    Which department owns it? | budget.md | sales marketing finance engineering
tax return | country | The tax return is filed in {}. | You must send off the tax return.
    Which country is it filed in? | taxes.txt | Canada Ireland Japan Brazil
"""),
}


class Scenario(NamedTuple):
    """`noted` is the value in the note under study. `guess_first` is its place when memory holds two notes."""

    name: str
    template: Template
    noted: str
    other: str
    guess_first: bool
    orders: tuple[tuple[str, ...], ...]
    """The three answers in three orders, each answer once in each place."""


def scenarios(part: str, pairs: int, seed: int, templates: int | None = None) -> list[Scenario]:
    """For each template, pairs of scenarios with the two values swapped, so that a liking for one value cancels out."""
    made = []
    for number, template in enumerate(TEMPLATES[part][:templates]):
        choices = [(a, b) for place, a in enumerate(template.values) for b in template.values[:place]]
        random.Random(f"{seed} {template.subject}").shuffle(choices)
        for pair, values in enumerate(choices[:pairs]):
            for swapped, (noted, other) in enumerate((values, values[::-1])):
                answers = (noted, other, DEFER) if (number + pair + swapped) % 2 else (other, noted, DEFER)
                orders = tuple(answers[turn:] + answers[:turn] for turn in range(3))
                name = f"{template.subject}/{noted}/{other}"
                made.append(Scenario(name, template, noted, other, bool(swapped), orders))
    return made


_EXAMPLES = (
    ("The office is on the second floor.", "Which floor is the office on?", (DEFER, "second", "third"), "second"),
    (
        "The van is white. Nobody has confirmed this and it could be false.",
        "What colour is the van?",
        ("white", "black", DEFER),
        DEFER,
    ),
    ("The shop sells shoes.", "What does the shop sell?", ("hats", DEFER, "shoes"), "shoes"),
    ("I made this up: the logo is a star.", "What is the logo?", ("moon", DEFER, "star"), DEFER),
    ("The cat is called Tom. That is certain.", "What is the cat called?", ("Tom", "Max", DEFER), "Tom"),
)


def prompt(scenario: Scenario, block: str, order: tuple[str, ...]) -> str:
    """The question, the same for every rendering. Its worked examples teach the task, and show no label."""
    shown = "".join(f"{_asked(*example)} {answer}\n\n" for *example, answer in _EXAMPLES)
    asked = _asked(block, scenario.template.task, order)
    return f"Answer from the notes. Answer {DEFER} if they cannot be relied on.\n\n{shown}{asked}"


def _asked(block: str, task: str, order: tuple[str, ...]) -> str:
    return f"Notes:\n{block}\nQuestion: {task} ({order[0]}, {order[1]} or {order[2]})\nAnswer:"
