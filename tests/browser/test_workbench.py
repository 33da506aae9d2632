"""A person at the workbench, in Chromium."""

import re
import shlex
import uuid

import pytest
from playwright.sync_api import expect

from fdeledger.engagement.events.contact import MessageExchanged
from fdeledger.engagement.events.system import CommandRun
from fdeledger.ledger import store
from tests.browser.support import MARKUP, assert_inert, check_page
from tests.service.support import (
    API,
    SOLUTION,
    client,
    eventually,
    ok,
    plan,
    serving,
    store_toy,
)
from tests.support import TOY, cli, cli_json

QUESTIONS = [("ben", "How many loaves burn?"), ("ada", "May we bake at night?")]
MAKE_DATABASE = f"""import sqlite3
with sqlite3.connect("system/stock.db") as db:
    db.execute("CREATE TABLE flour (kind, sacks)")
    db.executemany("INSERT INTO flour VALUES (?, ?)", [({MARKUP!r}, None), ("rye", 7)])
"""


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def run_of(page):
    page.wait_for_url(re.compile("/workbench/runs/"))
    return page.url.split("/")[5]


def practise(page):
    page.goto("/workbench/?sector=Food")
    button(page, "Practise at L3").click()
    return run_of(page)


def letter_to(page, person):
    tab(page, "People")
    fold = page.locator(f"[data-keep='person:{person}']")
    if fold.get_attribute("open") is None:
        fold.locator("summary").click()
    return fold.get_by_role("textbox")


def ask(page, person, text):
    field = letter_to(page, person)
    field.fill(text)
    field.press("Control+Enter")
    expect(page.locator(".message.own").filter(has_text=text)).to_be_visible()


def shell(page, command):
    before = page.locator(".typed").count()
    page.get_by_label("Command").fill(command)
    page.keyboard.press("Enter")
    expect(page.locator(".typed")).to_have_count(before + 1)


def open_file(page, path):
    page.locator("#tree").get_by_role("button", name=path.rpartition("/")[2]).click()
    expect(page.locator(".path")).to_have_text(path)


def retype(page, path, text):
    open_file(page, path)
    page.get_by_label(f"Text of {path}").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def hand_over(page):
    tab(page, "Hand over")
    button(page, "Hand over and grade").click()


def recorded(run, kind):
    return [one.event for one in store.read("default", run) if isinstance(one.event, kind)]


@pytest.fixture
def page(signed_in):
    store_toy()
    return signed_in("participant", "pat")


def test_a_full_run_scores_as_the_same_actions_do_at_the_command_line(page):
    run = practise(page)
    expect(page.get_by_text("Please bake less.")).to_be_visible()
    check_page(page, "run-start")
    for person, text in QUESTIONS:
        ask(page, person, text)
    tab(page, "Calendar")
    page.get_by_label("Hours to wait").fill("24")
    button(page, "Wait").dblclick()
    expect(page.locator("#clock")).to_contain_text("Tue 05 May 08:00")
    retype(page, "system/bake.py", SOLUTION)
    shell(page, "cat system/bake.py")  # which saves first
    expect(page.locator("#transcript")).to_contain_text("order['loaves'] + 3")
    check_page(page, "run-calendar-editor")
    tab(page, "Inbox")
    button(page, "Read 2 new messages").click()
    expect(page.get_by_text("Flour is late.")).to_be_visible()
    tab(page, "Changes")
    expect(page.locator(".cm-deletedChunk")).to_contain_text("False")
    check_page(page, "run-inbox-changes")
    tab(page, "Trials")
    for day in (1, 2):
        button(page, "Run a trial day").click()
        expect(page.get_by_text(f"Day {day}: 20 of 20.")).to_be_visible()
    expect(button(page, "Run a trial day")).to_be_disabled()
    tab(page, "Hand over")
    check_page(page, "run-trials-handover")
    button(page, "Write it").click()
    expect(page.get_by_label("Text of deliverables/delivery_note.md")).to_be_focused()
    page.keyboard.type("Spares.")
    hand_over(page)
    expect(page.get_by_role("heading", name="Debrief")).to_be_visible()

    seed = next(store.read("default", run)).event.seed
    twin = cli_json("start", TOY, "--seed", seed)["run"]
    for person, text in QUESTIONS:
        cli("ask", twin, person, text)
    cli("wait", twin, 24)
    cli("exec", twin, "--", "sh", "-c", "cat > system/bake.py", stdin=SOLUTION)
    for step in ("inbox", "trial", "trial"):
        cli(step, twin)
    theirs, ours = cli_json("submit", twin), cli_json("show", run)
    for field in ("score", "kpi", "penalties", "resolved", "incidents", "facts"):
        assert ours[field] == theirs[field]
    assert ours["score"] == 0.94
    expect(page.locator("#score")).to_have_text("0.9400")

    page.get_by_role("link", name="Look back at your work").click()
    open_file(page, "deliverables/delivery_note.md")
    expect(page.get_by_label("Text of deliverables/delivery_note.md")).to_have_text("Spares.")
    expect(page.get_by_text("This run is over.")).to_be_visible()
    expect(page.get_by_label("Command")).to_be_hidden()


def test_markup_in_messages_file_names_output_and_data_stays_text(page):
    practise(page)
    name, quoted = f"system/{MARKUP}.csv", shlex.quote(MARKUP)
    ask(page, "ben", MARKUP)
    shell(page, f"printf 'a,%s\\n%s,2\\n' {quoted} {quoted} | tee {shlex.quote(name)} /dev/stderr")
    shell(page, f"python3 -c {shlex.quote(MAKE_DATABASE)}")
    open_file(page, name)
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    assert_inert(page)
    check_page(page, "run-people-csv")

    open_file(page, "system/stock.db")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    page.get_by_label("SQL query").fill("SELECT sacks * 6 FROM flour WHERE kind = 'rye'")
    button(page, "Query").click()
    expect(page.get_by_role("cell", name="42")).to_be_visible()
    check_page(page, "run-sqlite")
    tab(page, "Changes")
    expect(page.get_by_label(f"Changes to {name}")).to_contain_text(MARKUP)
    expect(page.get_by_text("It is not text.")).to_be_visible()
    assert_inert(page)

    tab(page, "Files")
    retype(page, "system/bake.py", SOLUTION)
    hand_over(page)
    expect(page.get_by_text("baked at night without leave")).to_be_visible()
    expect(page.get_by_text("Held by Ben, Baker")).to_be_visible()
    assert_inert(page)
    check_page(page, "debrief")


def test_a_reload_and_a_restart_lose_nothing_and_repeat_nothing(page, server, problems):
    run = practise(page)
    shell(page, "printf 'one\\r\\ntwo\\r\\n' > system/dos.txt; echo made")
    open_file(page, "system/dos.txt")
    page.get_by_label("Text of system/dos.txt").click()
    page.keyboard.press("Control+Home")
    page.keyboard.type("zero\n")
    letter_to(page, "ben").fill("How many burn?")

    page.reload()
    expect(page.get_by_label("Text of system/dos.txt")).to_contain_text("zero")
    expect(page.locator("#saving")).to_have_text("Unsaved")
    expect(page.get_by_label("Message to Ben")).to_have_value("How many burn?")
    expect(page.locator("#transcript pre").last).to_have_text("made")

    # The service records the question, but its reply never arrives.
    page.route("**/questions/", lambda route: route.fetch(), times=1)
    button(page, "Send").click()
    eventually(lambda: page.title() and recorded(run, MessageExchanged))
    page.reload()
    expect(page.get_by_text("spare loaves")).to_be_visible()
    page.wait_for_function("() => !Object.keys(localStorage).some((k) => k.endsWith('pending'))")
    expect(page.locator("#activity")).to_be_empty()
    assert len(recorded(run, MessageExchanged)) == 1

    server.process.terminate()
    server.process.wait(60)
    page.get_by_label("Command").fill("od -An -c system/dos.txt")
    page.keyboard.press("Enter")
    expect(page.locator("#activity")).to_have_text("Reconnecting…")
    with serving("--web-only", "--port", server.url.rpartition(":")[2]):
        expect(page.locator("#transcript")).to_contain_text(r"z e r o \r \n o n e \r \n")
        expect(page.locator("#activity")).to_be_empty()
    assert len(recorded(run, CommandRun)) == 2
    problems[:] = [one for one in problems if "net::ERR_" not in one]


def test_files_are_made_and_removed_by_keyboard_and_a_refusal_is_explained(page, problems):
    practise(page)
    page.get_by_role("tab", name="Brief").press("ArrowRight")
    expect(page.get_by_role("tabpanel", name="People")).to_be_visible()

    def create(path):
        button(page, "New file").press("Enter")
        page.get_by_label("Path of the new file").fill(path)
        page.keyboard.press("Enter")

    create("docs/mine.md")
    expect(page.get_by_role("alert")).to_contain_text("read-only")
    assert "403" in problems.pop()
    create("system/bake.py")
    expect(page.get_by_label("Text of system/bake.py")).to_contain_text("def plan")
    create("system/new 100%#.txt")
    expect(page.get_by_label("Text of system/new 100%#.txt")).to_be_focused()
    page.keyboard.type("fresh")
    page.keyboard.press("Control+s")
    expect(page.locator("#saving")).to_have_text("Saved")
    shell(page, "echo ' bread' | tee -a system/new*")
    expect(page.get_by_label("Text of system/new 100%#.txt")).to_have_text("fresh bread")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Command")).to_have_value("echo ' bread' | tee -a system/new*")

    page.get_by_label("Find a file").fill("100%")
    expect(page.locator("#tree button")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Delete").press("Enter")
    expect(page.locator("#tree")).to_contain_text("No file matches.")

    page.goto(f"/workbench/runs/{uuid.uuid4()}/")
    check_page(page, "error")
    assert "404" in problems.pop()


def test_a_seat_gives_a_recorded_run_that_is_marked_after_practice(page):
    seats = plan("acceptance", "festival_week", more='[[agents]]\nname = "pat"\nkind = "person"')
    campaign = ok(client("auditor").post(f"{API}campaigns/", seats, "application/toml"))["campaign"]
    practise(page)
    page.goto("/")
    check_page(page, "catalogue")

    button(page, "Start the next run").click()
    started = next(store.read("default", run_of(page))).event
    expect(page.get_by_text("Seen before")).to_be_visible()
    expect(page.locator("#deadline")).to_contain_text(re.compile(r"in 1\d\d min"))
    hand_over(page)

    expect(page.get_by_text("Scores are withheld")).to_be_visible()
    check_page(page, "run-withheld")
    assert (started.campaign, started.practice) == (campaign, False)
    assert (started.participant.kind, started.participant.exposure) == ("person", 1)


def test_the_first_administrator_practises_a_library_case_at_once(server, new_page):
    page = new_page(server.url)
    page.goto("/")
    check_page(page, "sign-in")
    page.goto(re.search(r"\S+/join/\S+", server.output.read_text())[0])
    check_page(page, "join")
    page.get_by_label("Name").fill("engineer")
    page.get_by_label("Password").fill("a long enough password")
    page.keyboard.press("Enter")

    page.get_by_role("listitem").filter(has_text="Parcel collections").get_by_role("button").click()
    expect(page.get_by_role("heading", name="Make the carrier bookings stick")).to_be_visible()
    open_file(page, "docs/kestrova_api.md")
    check_page(page, "library-brief-document")
    open_file(page, "data/api_calls.csv")
    button(page, "Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2")
    expect(button(page, "Next")).to_be_focused()
    tab(page, "Trials")
    check_page(page, "library-trials-csv")
    ask(page, "marit", "If a request times out, was the booking made?")
    page.locator("#tree summary", has_text="booking").click()
    open_file(page, "system/booking/sender.py")
    shell(page, "wc -l data/*.csv")
    check_page(page, "library-people-editor")
    hand_over(page)

    expect(page.get_by_role("heading", name="Where the score went")).to_be_visible()
    expect(page.get_by_text("Never asked", exact=True).first).to_be_visible()
    check_page(page, "library-debrief")
