"""The review page in a real browser, against a real server.

Some tests run in PostgreSQL or in a large store. That has 400 claims, or `$LARGE_STORE_CLAIMS`; or it is a copy
of the folder `$LARGE_STORE`, which `large_store.py` made.
"""

import csv
import json
import os
import runpy
import shutil
import zlib
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import quote

import large_store
import pytest

from prov_memory import ALL_SCOPES, File, Memory, Source, ToolOutput
from prov_memory.memory import session_of
from prov_memory.rdf import resources
from prov_memory.store import tokens

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect
expect.set_options(timeout=30_000)

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><u>under</u> &amp;'
SCRIPTED = runpy.run_path(str(Path(__file__).parent.parent / "learning" / "scripted.py"))
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def tab():
    """One tab for all the tests. Each starts with a blank page and no token."""
    if not (program := shutil.which("chromium-headless-shell") or shutil.which("chromium")):  # the first costs less
        pytest.skip("needs chromium-headless-shell or chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield Tab(driver.chromium.launch(executable_path=program, args=OFFLINE).new_page())


class Tab:
    """A browser tab, with what it asked for and what it complained of."""

    def __init__(self, page):
        self.page, self.address, self.requests, self.errors, self.refusals = page, None, [], [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda said: said.type in ("error", "warning") and self.errors.append(said.text))

    def __call__(self, server, view=""):
        self.address = str(getattr(server, "base_url", server)).rstrip("/") + "/"
        self.page.goto(f"{self.address}#/{view}")
        return self.page


@pytest.fixture
def watched(tab):
    """Every test also checks that the page stays on its origin, and logs no error but the refusals that it expects."""
    tab.requests, tab.errors, tab.refusals = [], [], []
    tab.page.set_viewport_size({"width": 1200, "height": 900})
    yield tab
    tab.page.unroute_all()
    tab.page.evaluate("location.protocol === 'http:' && sessionStorage.clear()")
    tab.page.goto("about:blank")
    assert [url for url in tab.requests if not url.removeprefix("blob:").startswith(tab.address)] == []
    assert [said for said in tab.errors if not any(f"{each}" in said for each in tab.refusals)] == []


@pytest.fixture
def visit(served, connect, watched):  # in this order, so that the page is left before the test's own server closes
    return watched


@pytest.fixture(scope="module")
def shared_server(request, tmp_path_factory, serving_here):
    """Gives, for a kind of store, a handle that reads all of its scopes, and the address at which that is served."""

    @cache
    def started(kind):
        root = tmp_path_factory.mktemp(kind)
        place = request.getfixturevalue("postgres").url() if kind == "postgres" else root / "store"
        if built := kind == "large" and os.environ.get("LARGE_STORE"):
            shutil.copytree(built, place)
        memory = stack.enter_context(Memory(place, agent="coder", principal="alice", root=root, reads=ALL_SCOPES))
        if kind == "large" and not built:
            large_store.fill(memory, int(os.environ.get("LARGE_STORE_CLAIMS", "400")))
        return memory, stack.enter_context(serving_here(memory))

    with ExitStack() as stack:
        yield started


class Desk:
    """A scope of a shared server: its handle, and the tab in which it is reviewed."""

    def __init__(self, tab, memory, address):
        self.tab, self.page, self.memory, self._address = tab, tab.page, memory, address

    def open(self, view):
        return self.tab(self._address, f"{view}{'&' if '?' in view else '?'}scope={quote(self.memory.scope)}")

    def show(self, claim):
        page = self.open(f"claim?id={claim.id}")
        expect(page.get_by_role("heading", level=1)).to_have_text(claim.text)
        return page

    def tell(self, text, source="human", **fields):
        return self.memory.remember(text, source=source, **fields)

    def status(self, claim):
        return self.memory.get(claim).status

    def cite(self, name, text, quoted):
        (self.memory.root / name).write_text(quoted)
        return self.tell(text, "tool", evidence=File(name, quote=quoted))

    def sign_in(self, **grant):
        grant = {
            "principal": "bob",
            "agent": "page",
            "scopes": (self.memory.scope,),
            "classes": (Source.HUMAN,),
        } | grant
        secret, _ = tokens.create(session_of(self.memory), tokens.Grant(**grant))
        self.open("sign-in").get_by_label("Token").fill(secret)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("searchbox")).to_be_visible()


@pytest.fixture
def desk(request, shared_server, watched):
    """Each test has a scope of its own; in the large store they all use the one that has the claims."""
    kind = getattr(request, "param", "sqlite")
    memory, address = shared_server(kind)
    return Desk(
        watched, memory.scoped("default" if kind == "large" else f"t{zlib.crc32(request.node.name.encode())}"), address
    )


def in_stores(*kinds):
    """Without this, a test runs in a small SQLite store. The large one is in SQLite too."""
    return pytest.mark.parametrize("desk", kinds, indirect=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def card(within, text):
    return within.locator("article").filter(has_text=text)


def settled(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def carry_out(page, name, reason=None):
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".effects :is(.tally, .cause)").first).to_be_visible()
    if reason:
        dialog.get_by_label("Reason").fill(reason)
    button(dialog, name).click()
    expect(dialog).to_have_count(0)


def test_the_demo_has_a_guess_with_evidence_and_a_conflict_whose_ruling_changes_recall(visit, serving):
    with serving("demo", "--serve") as address:
        page = visit(address)
        page.get_by_role("searchbox").fill("invoice export pool")
        page.get_by_role("checkbox", name="model").check()
        expect(page.locator("article.tool")).to_have_count(0)
        guess = card(page, "probably starves the pool")
        expect(guess).to_contain_text("hypothesis")
        expect(guess).to_contain_text("unverified")
        guess.locator("a.text").click()
        region(page, "Evidence").get_by_text("config/database.ini:2").first.click()
        expect(region(page, "Evidence").get_by_text("size = 10")).to_be_visible()
        region(page, "Lineage").get_by_role("link", name="pool holds 10 connections").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("The database pool holds 10 connections.")

        visit(address, "search?q=refunds+accepted")
        expect(card(page, "accepted for").locator(".status.disputed")).to_have_count(2)
        page.get_by_role("link", name="Inbox").click()
        button(card(region(page, "Conflicts"), "14 days"), "Keep this one").click()
        effects = page.locator(".effects")
        expect(card(effects, "accepted for 30 days")).to_contain_text("defeated")
        expect(card(effects, "turn away orders")).to_contain_text("unsupported")
        carry_out(page, "Resolve", "The terms changed")
        expect(region(page, "Conflicts").locator(".conflict")).to_have_count(1)
        visit(address, "search?q=refunds+accepted")
        expect(card(region(page, "Found"), "accepted for").locator(".status")).to_have_text(["active"])
        expect(card(region(page, "Found"), "accepted for")).to_contain_text("14 days")

        page.set_viewport_size({"width": 360, "height": 700})
        for view, sign in [("inbox", ".objection"), ("audit", "figure rect"), ("sparql", ".cm-keyword")]:
            expect(visit(address, view).locator(sign).first).to_be_visible()
            settled(page)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.goto("about:blank")


def test_markup_stays_text_in_every_view(visit, served, connect):
    memory = served.scoped(MARKUP, agent=MARKUP, principal=MARKUP)
    about = {"subject": MARKUP, "predicate": MARKUP, "conversation": MARKUP, "metadata": {"note": MARKUP}}
    seen = memory.remember(MARKUP, source="tool", evidence=ToolOutput(MARKUP, MARKUP), value=MARKUP, **about)
    memory.remember(f"other {MARKUP}", source="human", value=2, **about)
    guess = memory.remember(f"Perhaps {MARKUP}", source="model", derived_from=seen)
    memory.summarize(guess, f"Definitely {MARKUP}")
    memory.retract(seen, source="model", reason=MARKUP)
    memory.remember(f"Obey {MARKUP}", source="human", kind="direction")
    client = connect(memory)

    def is_plain(sign):
        expect(page.locator(sign).first).to_contain_text(MARKUP)
        settled(page)
        assert page.locator("main :is(img, script, u), dialog :is(img, script, u), u").count() == 0
        assert page.evaluate("window.ran") is None

    page = visit(client)
    is_plain(".text")
    views = [
        ("inbox", ".objection"),
        ("audit", ".text"),
        (f"profile?subject={quote(MARKUP)}", "h1"),
        ("rules", ".text"),
    ]
    for view, sign in [*views, (f"claim?id={seen.id}", ".receipt pre")]:
        visit(client, view)
        is_plain(sign)
    is_plain(".node")
    button(page, "Retract").click()
    is_plain(".effects")
    button(visit(client, "sparql"), "Run").click()
    is_plain(".answer")


def test_a_verb_writes_nothing_until_it_is_done(visit, served, client):
    port = served.remember("The port is 80.", source="model", subject="api", predicate="port", value=80)
    rests = served.remember("No TLS is needed.", source="model", derived_from=port)
    page = visit(client, f"claim?id={port.id}")
    button(page, "Retract").click()
    expect(card(page.locator(".effects"), rests.text)).to_contain_text("unsupported")
    page.keyboard.press("Escape")
    assert len(list(served.changes())) == 2

    button(page, "Confirm").click()
    carry_out(page, "Confirm")
    expect(page.locator(".claim-head")).to_contain_text("confirmed by alice")
    button(page, "Correct").click()
    expect(page.locator(".effects")).to_have_text("Change what is wrong to see it.")
    page.get_by_label("What is right instead").fill("The port is 443.")
    page.get_by_label("Value").fill("443")
    carry_out(page, "Correct", "It serves TLS")
    expect(page.get_by_role("heading", level=1)).to_have_text("The port is 443.")
    assert [(each.source, each.value) for each in served.recall("port")] == [("human", 443)]

    button(page, "What is wrong?").click()
    page.get_by_label("Problem").select_option("missing_context")
    expect(page.locator(".effects")).to_contain_text("kept as a challenge")
    page.get_by_label("Where it applies").fill("production")
    expect(page.locator(".effects")).to_contain_text('only in "production"')
    carry_out(page, "Send")
    assert served.recall("port")[0].context == "production"

    button(region(page, "History").locator(".event", has_text="Narrow"), "Undo").click()
    carry_out(page, "Undo", "It is everywhere")
    assert served.recall("port")[0].context is None


def test_the_inbox_has_stale_claims_and_challenges(visit, served, client, tmp_path):
    (tmp_path / "app.ini").write_text("timeout = 30\n")
    seen = served.remember("The timeout is 30 s.", source="tool", evidence=File("app.ini", quote="timeout = 30"))
    (tmp_path / "app.ini").write_text("timeout = 600\n")
    served.check()
    rule = served.remember("Never deploy on a Friday.", source="human", kind="direction")
    served.retract(rule, source="model", reason="It went well last time")
    page = visit(client, "inbox")
    expect(page.locator("#waiting")).to_have_text("2")
    expect(region(page, "Challenges")).to_contain_text("It went well last time")
    button(page, "Dismiss").click()
    carry_out(page, "Dismiss", "The rule stands")
    expect(page.locator("#waiting")).to_have_text("1")
    button(region(page, "Stale claims"), "Retract").click()
    carry_out(page, "Retract", "It changed")
    expect(region(page, "Stale claims")).to_contain_text("Nothing is stale.")
    assert (served.get(rule).challenged_by, served.get(seen).status) == ((), "retracted")


def test_a_possible_conflict_is_settled_by_retracting_one_side(visit, served, client):
    served.remember("The API listens on port 8080.", source="human")
    wrong = served.remember("The API listens on port 9090.", source="model")
    tray = region(visit(client, "inbox"), "Possible conflicts")
    expect(tray.locator("h3")).to_have_text("These seem to differ (8080 or 9090).")
    expect(tray.locator(".status")).to_have_text(["active", "active"])
    expect(button(tray, "Keep this one")).to_have_count(0)
    button(card(tray, "9090"), "Retract").click()
    carry_out(tray.page, "Retract", "It was a guess")
    expect(tray).to_contain_text("No wording looks contradictory.")
    assert served.get(wrong).status == "retracted"


def test_as_of_shows_the_past_and_offers_no_verb(visit, on_disk, clock, connect):
    old = on_disk.remember("We host in Frankfurt.", source="human")
    clock.advance(days=10)
    on_disk.correct(old, "We host in Dublin.", source="human", reason="A typo")
    page = visit(connect(on_disk))
    expect(page.locator(".text")).to_have_text(["We host in Dublin."])
    page.get_by_label("As of").fill("2026-01-05")
    page.get_by_role("link", name="We host in Frankfurt.").click()
    expect(page.locator(".event")).to_have_count(1)
    expect(page.locator(".claim-head .status")).to_have_text("active")
    expect(page.locator("main button")).to_have_count(0)
    button(page, "Back to now").click()
    expect(page.locator(".claim-head .status")).to_have_text("corrected")


def test_lists_are_paged_and_the_keyboard_reaches_a_claim(visit, served, client):
    served.remember_many({"text": f"Note {number}.", "source": "human"} for number in range(30))
    page = visit(client)
    expect(page.locator("article")).to_have_count(25)
    button(page, "Show more").click()
    expect(page.locator(".text")).to_have_text([f"Note {number}." for number in reversed(range(30))])
    for key in ("/", "ArrowDown", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Note 28.")


def test_the_editor_runs_the_library_with_parameters_and_shows_errors(visit, served, client):
    premise = served.remember("The disk is full.", source="human")
    served.remember("Logs may be the cause.", source="model", derived_from=premise)
    page = visit(client, "sparql?name=dependents")
    expect(page.locator(".library a")).to_have_count(len(resources.library()) + 1)
    page.get_by_label("?claim").fill(premise.id)
    button(page, "Run").click()
    expect(page.get_by_role("row").last).to_contain_text("Logs may be the cause.")
    expect(page.get_by_role("row").last.locator(".badge")).to_have_text("model")
    visit.refusals.append(400)
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("DROP ALL")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_label("?claim")).to_be_focused()


def test_it_asks_for_a_token_and_keeps_to_its_rights(visit, served, connect):
    served.remember("Alice's own.", source="human")
    served.scoped("team").remember("The team's.", source="human")
    secret, _ = tokens.create(session_of(served), tokens.Grant(principal="bob", agent="page", scopes=("team",)))
    visit.refusals.append(401)
    page = visit(connect(served, require_token=True))
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown, revoked or expired")
    page.get_by_label("Token").fill(secret)
    page.keyboard.press("Enter")
    expect(page.locator(".text")).to_have_text(["The team's."])
    page.locator(".text").click()
    expect(page.locator(".event")).to_have_count(1)
    expect(page.locator("main button")).to_have_count(0)
    assert not any(secret in url for url in visit.requests)
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_reader_of_all_scopes_can_look_at_one_and_act_in_any(visit, served, connect):
    served.remember("Here.", source="human")
    there = served.scoped("team").remember("There.", source="model")
    client = connect(served.scoped("default", reads=ALL_SCOPES))
    page = visit(client)
    expect(card(page, "There.")).to_contain_text("in scope team")
    page.get_by_label("Scope").select_option("default")
    expect(page.locator(".text")).to_have_text(["Here."])
    button(visit(client, f"claim?id={there.id}"), "Confirm").click()
    carry_out(page, "Confirm")
    assert served.scoped("team").get(there).confirmed_by == ("alice",)


# A reviewer's jobs


@in_stores("large")
def test_a_name_leads_to_all_that_is_known_of_them(desk):
    home = desk.tell("Maya lives in Oslo.", subject="Maya Chen", by="Maya Chen")
    desk.memory.supersede(home, "Maya lives in Bern.", source="human", by="Maya Chen", reason="Moved")
    desk.tell("The hives need feeding.", subject="hives", by="Maya Chen")
    desk.tell("Maya may like honey.", "model", subject="Maya Chen")
    page = desk.open("search?q=Maya+Chen")
    expect(card(page, "The hives need feeding.")).to_be_visible()
    expect(page.get_by_role("link", name="All that is known about “Maya Chen”")).to_be_visible()
    card(page, "may like honey").get_by_role("link", name="Maya Chen").click()
    for title, words in [("Holds now", "Bern"), ("Changed", "Oslo"), ("Said by them", "hives"), ("Guesses", "honey")]:
        expect(region(page, title).locator(".text")).to_contain_text([words])


def test_a_standing_rule_is_pinned_and_another_dropped(desk):
    said = "Fix the build. Always use tabs. Never push to main."
    desk.memory.ingest([{"role": "user", "content": said}], user_is_human=True)
    page = desk.open("rules")
    button(card(page, "Never push"), "Pin").click()
    carry_out(page, "Pin")
    expect(page.locator("article").first).to_contain_text("Pinned.")
    button(card(page, "use tabs"), "Drop").click()
    carry_out(page, "Drop")
    expect(page.locator("article")).to_have_count(1)
    assert [(each.text, each.pinned) for each in desk.memory.rules()] == [("Never push to main.", True)]


@in_stores("large")
def test_a_note_is_added_and_shows_what_it_defeats(desk):
    guess = desk.tell("The fee may be 10.", "model", subject="fee", predicate="amount", value=10)
    page = desk.open("search")
    button(page, "Add a note").click()
    for label, typed in [("Note", "The fee is 12.50."), ("Subject", "fee"), ("Property", "amount"), ("Value", "12.50")]:
        page.get_by_role("textbox", name=label).fill(typed)
    expect(card(page.locator(".effects"), guess.text)).to_contain_text("defeated")
    carry_out(page, "Add")
    expect(page.get_by_role("status")).to_have_text("Added. 1 other claim changed.")
    assert [(each.source, each.value) for each in desk.memory.recall(subject="fee")] == [("human", 12.5)]


@in_stores("postgres", "large")
def test_erase_needs_the_right_and_shows_its_preview(desk):
    secret = desk.tell("Noor's door code is 4711.", subject="Noor")
    rests = desk.tell("The door may be unsafe.", "model", derived_from=secret)
    other = desk.tell("Noor keeps goats.", subject="Noor")
    page = desk.show(secret)
    expect(page.get_by_text("To have it forgotten for good")).to_be_visible()
    expect(button(page, "Erase")).to_have_count(0)
    button(page, "Retract").click()
    expect(page.get_by_role("dialog")).to_contain_text("its text stays")
    desk.sign_in(erase=True)
    button(desk.show(secret), "Erase").click()
    expect(page.locator(".effects .text")).to_contain_text([secret.text, rests.text])
    assert desk.status(secret) == "active"
    carry_out(page, "Erase for good", "They asked")
    expect(page.locator(".claim-head .status")).to_have_text("erased")
    assert "4711" not in page.locator("main").inner_text() + desk.memory.get(secret).text
    button(desk.open("profile?subject=Noor"), "Erase").click()
    carry_out(page, "Erase for good", "They asked")
    expect(page.get_by_text("Nothing is known under this name.")).to_be_visible()
    assert desk.status(other) == "erased"


@in_stores("postgres", "large")
def test_a_stale_claim_is_shown_beside_its_source_and_renewed(desk):
    seen = desk.cite("renewed.ini", "Requests have a timeout.", "timeout = 30")
    (desk.memory.root / "renewed.ini").write_text("[http]\ntimeout = 600\n")
    desk.memory.check()
    page = desk.show(seen)
    expect(region(page, "What the source says now").locator("pre")).to_have_text(["timeout = 30", "timeout = 600"])
    expect(button(page, "Confirm")).to_have_count(0)
    button(card(region(desk.open("inbox"), "Stale claims"), seen.text), "Still true").click()
    expect(page.locator(".effects mark")).to_have_text(["30", "600"])
    carry_out(page, "Renew")
    expect(region(page, "Stale claims")).to_contain_text("Nothing is stale.")
    assert desk.status(seen) == "active"


def test_an_unsupported_guess_is_renewed_and_a_second_confirmation_is_not_offered(desk):
    premise = desk.tell("The cache is cold.")
    guess = desk.tell("Starts may be slow.", "model", derived_from=premise)
    desk.memory.retract(premise, source="human", reason="It is warm")
    page = desk.show(guess)
    button(page, "Still true").click()
    carry_out(page, "Renew")
    expect(page.locator(".claim-head .status")).to_have_text("active")
    expect(page.locator(".claim-head button")).to_have_text(["Correct", "Retract", "What is wrong?"])


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path()).read_text()


def run_query(page, query):
    page.locator(".CodeMirror").evaluate("(element, text) => element.CodeMirror.setValue(text)", query)
    button(page, "Run").click()


@in_stores("postgres")
def test_a_whole_answer_is_downloaded_and_a_syntax_error_is_marked(desk):
    desk.tell("=1+1, they said")
    numbers = " ".join(map(str, range(-1, 249)))
    page = desk.open("sparql")
    run_query(page, f"SELECT ?n ?text {{ VALUES ?n {{ {numbers} }} ?claim pm:text ?text }} ORDER BY ?n")
    expect(page.locator(".answer")).to_contain_text("250 rows. The first 200 are shown.")
    rows = list(csv.reader(downloaded(page, "CSV").splitlines()))
    assert (len(rows), rows[1]) == (251, ["-1", "'=1+1, they said"])
    assert len(json.loads(downloaded(page, "JSON"))["results"]["bindings"]) == 250
    run_query(page, "CONSTRUCT WHERE { ?claim pm:text ?text }")
    assert '"=1+1, they said"' in downloaded(page, "Turtle")
    desk.tab.refusals.append(400)
    run_query(page, 'SELECT ?text\nWHERE { ?claim pm:text "🙂" . OPTINAL { ?claim pm:text ?text } }')
    expect(page.locator(".at-fault")).to_have_text("OPTINAL")
    expect(page.get_by_role("alert")).to_contain_text("did you mean OPTIONAL?")


@in_stores("postgres", "large")
def test_an_ended_claim_is_found_by_its_words_or_its_id(desk):
    wrong = desk.tell("The invoice goes to Zanzibar.")
    desk.memory.correct(wrong, "The invoice goes to Malmö.", source="human", reason="Misheard")
    page = desk.open("search")
    for typed in ("zanzibar invoice", wrong.id):
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        settled(page)
        expect(card(region(page, "No longer believed"), wrong.text)).to_contain_text("corrected")
    page.get_by_label("Status").select_option("corrected")
    expect(region(page, "Found").locator(".text")).to_have_text([wrong.text])


@in_stores("postgres", "large")
def test_a_decision_of_learn_is_shown_with_both_quotes_and_undone(desk):
    tell = SCRIPTED["tell"]
    (old,) = tell(desk.memory, "Sam", "I live in Berlin.", "Sam lives in Berlin.", subject="Sam").added
    tell(desk.memory, "Sam", "I moved to Lisbon.", "Sam lives in Lisbon.", subject="Sam", changes="Berlin")
    page = desk.open("learned")
    expect(page.locator("blockquote")).to_have_text(["I live in Berlin.", "I moved to Lisbon."])
    button(page, "Undo").click()
    carry_out(page, "Undo", "Two homes")
    expect(page.locator("h3 .status")).to_have_text("undone")
    expect(button(page, "Undo")).to_have_count(0)
    assert desk.status(old) == "active"


# What a form does


def complain(desk, claim, problem):
    page = desk.show(claim)
    button(page, "What is wrong?").click()
    page.get_by_label("Problem").select_option(problem)
    return page


@pytest.mark.parametrize("subject", ["Maria", None])
def test_the_wrong_person_gets_a_new_sentence(desk, subject):
    page = complain(desk, desk.tell("Maria is allergic to peanuts.", subject=subject), "wrong_person")
    page.get_by_label("really about").fill("Priya")
    expect(card(page.locator(".effects"), "Priya is allergic")).to_be_visible()
    carry_out(page, "Send")
    assert {(each.text, each.subject) for each in desk.memory.recall("peanuts")} == {
        ("Priya is allergic to peanuts.", "Priya")
    }


def test_a_correction_starts_from_the_claim_and_shows_its_subject(desk):
    page = desk.show(desk.tell("Kim lives in Oslo.", subject="Kim", predicate="lives in", value="Oslo"))
    button(page, "Correct").click()
    for label, shown in [
        ("What is right", "Kim lives in Oslo."),
        ("Subject", "Kim"),
        ("Value", "Oslo"),
        ("Kind", "fact"),
    ]:
        expect(page.get_by_label(label)).to_have_value(shown)
    page.get_by_label("What is right").fill("Jo lives in Oslo.")
    expect(page.locator(".effects .warning")).to_contain_text('Still about "Kim"')
    page.get_by_label("Subject").fill("Jo")
    expect(page.locator(".effects .warning")).to_have_count(0)
    carry_out(page, "Correct", "Mixed up")
    assert [(each.subject, each.value) for each in desk.memory.recall("Oslo")] == [("Jo", "Oslo")]


def test_a_corrected_number_is_a_number_and_the_kind_is_chosen(desk):
    about = {"subject": "tea", "predicate": "price"}
    page = desk.show(desk.tell("Tea may cost 9.", "model", value=9, **about))
    button(page, "Correct").click()
    expect(page.get_by_label("Kind")).to_have_value("fact")
    page.get_by_label("Kind").select_option("decision")
    page.get_by_label("What is right").fill("Tea costs 12.50.")
    page.get_by_label("Value").fill("12.50")
    expect(page.locator(".effects")).to_contain_text("price: 12.5")
    carry_out(page, "Correct", "We set it")
    desk.tell("A cup is 12.5.", value=12.5, **about)
    assert {(each.kind, each.value, each.status) for each in desk.memory.recall("costs")} == {
        ("decision", 12.5, "active")
    }


def test_outdated_with_no_value_warns_that_a_guess_comes_back(desk):
    about = {"subject": "api", "predicate": "port"}
    guess = desk.tell("The port may be 80.", "model", value=80, **about)
    page = complain(desk, desk.tell("The port is 443.", value=443, **about), "outdated")
    page.get_by_label("What is right").fill("The port is now 8443.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Read what this will do")
    expect(page.locator(".effects")).to_contain_text("A defeated guess will come back")
    page.get_by_label("The right value").fill("8443")
    expect(page.locator(".effects .warning")).to_have_count(0)
    carry_out(page, "Send")
    assert desk.status(guess) == "defeated"


@in_stores("postgres")
def test_what_arrives_after_the_preview_gets_a_fresh_one(desk):
    about = {"subject": "office", "predicate": "floor"}
    kept, rival = (desk.tell(f"The office is on floor {n}.", value=n, by=f"p{n}", **about) for n in (1, 2))
    page = desk.open("inbox")
    button(card(region(page, "Conflicts"), kept.text), "Keep this one").click()
    expect(page.locator(".effects article")).to_have_count(2)
    desk.tab.refusals.append(412)
    page.get_by_label("Reason").fill("I was there")
    for arriving in ({"value": 3, "by": "p3", **about}, {"source": "model", "derived_from": rival}):
        late = desk.tell(f"This came late, with {len(arriving)} fields.", **arriving)
        page.keyboard.press("Enter")
        expect(card(page.locator(".effects"), late.text)).to_be_visible()
        expect(page.get_by_role("alert")).to_contain_text("The store changed meanwhile")
        assert desk.status(kept) == "disputed"
    carry_out(page, "Resolve")
    assert (desk.status(kept), desk.status(late)) == ("active", "unsupported")


def test_enter_counts_before_the_preview_and_a_failed_save_is_tried_again(desk):
    page = desk.open("search")
    button(page, "Add a note").click()
    desk.tab.refusals.append("ERR_FAILED")
    page.route(
        "**/page/add*", lambda route: route.continue_() if "preview" in route.request.post_data else route.abort()
    )
    page.get_by_role("textbox", name="Note").fill("Lunch is at noon.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute_all()
    page.keyboard.press("Enter")
    expect(page.locator("main .text")).to_have_text(["Lunch is at noon."])
    desk.tab.refusals.append(400)
    button(page, "Add a note").click()
    page.get_by_role("textbox", name="Note").fill("Lunch is at noon.")
    expect(page.get_by_role("alert")).to_contain_text("The store has that note already")


def test_a_form_says_when_nothing_changes_or_a_scope_is_new(desk):
    page = complain(desk, desk.tell("Use the blue queue.", context="staging"), "missing_context")
    expect(page.locator(".effects")).to_contain_text("since the right context was not given")
    page.get_by_label("Where it applies").fill("staging")
    expect(page.locator(".effects")).to_have_text("That would change nothing.")
    page.get_by_label("Problem").select_option("wrong_scope")
    page.get_by_label("The scope that it belongs in").fill("taem")
    expect(page.locator(".effects .warning")).to_contain_text("New scope")
    page.get_by_label("Problem").select_option("not_relevant")
    expect(page.locator(".effects")).to_contain_text("Nothing will change")
    carry_out(page, "Send")
    expect(page.get_by_role("status")).to_contain_text("Nothing changed.")
    button(region(page, "History"), "Dismiss").click()
    carry_out(page, "Dismiss", "It is relevant")
    expect(region(page, "History").locator(".event", has_text="Challenge").locator("button")).to_have_count(0)


# The inbox


def test_not_a_conflict_changes_neither_and_leaves_the_badge(desk):
    pair = [desk.tell("The API listens on port 8080."), desk.tell("The API listens on port 9090.", "model")]
    page = desk.open("inbox")
    expect(page.locator("#waiting")).to_have_text("1")
    button(page, "Not a conflict").click()
    carry_out(page, "Dismiss")
    expect(page.locator("#waiting")).to_be_hidden()
    assert [desk.memory.get(each).label for each in pair] == [each.label for each in pair]


@in_stores("large")
def test_each_of_one_agents_objections_is_dismissed(desk):
    rule = desk.tell("Backups run at night.")
    for reason in ("Too slow", "Too loud"):
        desk.memory.retract(rule, source="model", reason=reason)
    tray = region(desk.open("inbox"), "Challenges")
    for reason, left in [("Too loud", 1), ("Too slow", 0)]:
        button(tray.locator(".objection", has_text=reason), "Dismiss").click()
        carry_out(desk.page, "Dismiss", "It stands")
        settled(desk.page)
        expect(tray.locator(".objection")).to_have_count(left)
    assert desk.memory.get(rule).challenged_by == ()


def test_a_deleted_file_and_an_overdue_promise_wait_and_are_counted(desk):
    seen = desk.cite("deleted.ini", "There are 3 retries.", "retries = 3")
    promise = desk.tell("I will send the report.", kind="commitment", due="2020-01-01")
    (desk.memory.root / "deleted.ini").unlink()
    page = desk.open("inbox")
    button(page, "Check the sources").click()
    expect(card(region(page, "Unsupported claims"), seen.text)).to_contain_text("is gone")
    expect(page.locator("#waiting")).to_have_text("2")
    button(region(page, "Overdue commitments"), "It was kept").click()
    carry_out(page, "Close it")
    expect(page.locator("#waiting")).to_have_text("1")
    assert desk.memory.get(promise).fulfilled


def test_every_rival_shows_its_value_and_can_be_reached(desk):
    about = {"source": "human", "subject": "launch", "predicate": "week"}
    desk.memory.remember_many({"text": "The date is set.", "value": n, "by": f"p{n}", **about} for n in range(14))
    tray = region(desk.open("inbox"), "Conflicts")
    tray.get_by_text("2 more rivals").click()
    expect(tray.locator(".about b")).to_have_text([str(n) for n in range(14)])
    expect(button(tray, "Keep this one")).to_have_count(14)


# A claim's page


def test_long_evidence_shows_its_passage_and_every_dependent_can_be_reached(desk):
    noise = "worker started normally\n" * 60
    seen = desk.tell("The disk is full.", "tool", evidence=ToolOutput("tail", f"{noise}disk is 100% full\n{noise}"))
    desk.memory.remember_many({"text": f"Job {n} fails.", "source": "model", "derived_from": seen} for n in range(14))
    page = desk.show(seen)
    shown = page.locator(".receipt pre").inner_text()
    assert shown[0] == shown[-1] == "…"
    assert "disk is 100% full" in shown
    page.get_by_text("2 further claims resting on it").click()
    expect(page.locator(".folded .text")).to_have_text(["Job 12 fails.", "Job 13 fails."])


def test_the_past_has_its_own_graph_and_a_bare_date_is_the_end_of_its_day(visit, on_disk, clock, connect):
    first, second = (on_disk.remember(f"Premise {name} holds.", source="human") for name in "AB")
    guess = on_disk.remember("It follows.", source="model", derived_from=first)
    clock.advance(days=1)
    on_disk.remember("It follows.", source="model", derived_from=second)
    client = connect(on_disk)
    page = visit(client, f"claim?id={guess.id}&as_of=2026-01-01")
    expect(page.locator(".node .words")).to_have_text([first.text, guess.text])
    visit(client, "sparql?name=believed").get_by_label("?at").fill("2026-01-01")
    button(page, "Run").click()
    expect(page.locator(".answer")).to_contain_text("3 rows")


# Keeping one's place


@in_stores("large")
def test_back_a_reload_and_an_action_keep_the_place_in_a_list(desk):
    about = {"source": "human", "horizon": "2020-01-01", "observed_at": "2019-01-01"}
    desk.memory.remember_many({"text": f"Lapsed w{n}x.", **about} for n in range(40))
    page = desk.open("inbox")
    button(region(page, "Stale claims"), "Show more").click()
    far = card(page, "Lapsed w32x.")
    # In a busy browser, the scrolling of one view ends when the history is already at the next.
    page.evaluate("addEventListener('popstate', () => dispatchEvent(new Event('scrollend')))")
    far.locator(".text").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Lapsed w32x.")
    settled(page)
    assert page.evaluate("scrollY") == 0
    for step in (page.go_back, page.reload):
        step()
        expect(far).to_be_in_viewport()
        settled(page)
    button(far, "Retract").click()
    carry_out(page, "Retract", "Over")
    expect(far).to_have_count(0)
    expect(card(page, "Lapsed w33x.")).to_be_in_viewport()
    page.get_by_label("Scope").select_option("")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    page.goto("about:blank")
    for claim in desk.memory.claims(words="lapsed", status="stale"):  # the large store's scope is shared
        desk.memory.renew(claim, until="30d", source="human")


def test_a_query_outlasts_back_and_a_reload_but_not_its_user(desk):
    desk.tell("Tea is at four.")
    desk.memory.scoped("read only").remember("Theirs.", source="human")
    desk.sign_in(reads=("read only",))
    page = desk.open("search?q=theirs")
    card(page, "Theirs.").locator(".text").click()
    expect(page.locator(".event")).to_have_count(1)
    expect(page.locator("main button")).to_have_count(0)
    desk.open("sparql")
    run_query(page, "SELECT ?claim { ?claim pm:text 'Tea is at four.' } # mine")
    page.locator(".answer a.id").click()
    for step in (page.go_back, page.reload):
        step()
        expect(page.locator(".answer a.id")).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_back()
    expect(page).to_have_url(desk.tab.address + "#/search")
    desk.sign_in(principal="carol", scopes=("elsewhere",))
    page.get_by_role("link", name="SPARQL").click()
    expect(page.get_by_label("Scope")).to_have_value("elsewhere")
    expect(page.locator(".CodeMirror")).to_contain_text("predefined")
