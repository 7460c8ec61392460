import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tfbidaf.data.sources import read_examples
from tfbidaf.server.label_file import Label, LabelFile

FERRY = "who built the ferry"
PASTED = "🐝🐝 Zoë met Mira.\n\n𝒜 swarm of 7% left\nTolvan. It came back."


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, serve):
    """Opens a server's page, which must raise nothing, break no policy and call no other host."""
    page, mishaps = browser.new_page(), []
    page.on("pageerror", lambda error: mishaps.append(error))
    page.on("console", lambda line: "load resource" in line.text or mishaps.append(line.text))

    def start(client, path=""):
        page.on("request", lambda sent: sent.url.startswith(client.url) or mishaps.append(sent))
        page.goto(client.url + path)
        return page

    yield start
    page.close()
    assert not mishaps


def ask(page, question, context=None):
    if context:
        page.get_by_label("Passage", exact=True).fill(context)
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    return page.locator("#results article").first


def button(within, name):
    return within.get_by_role("button", name=name)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(client, notice, page):
    """The file's answers with their spans, once the page has given `notice`."""
    expect(page.locator("#notice")).to_contain_text(notice)
    has_labels = client.labels.stat().st_size
    return [(e.answers, e.span) for e in read_examples(client.labels)] if has_labels else []


def test_answers_are_shown_in_place_with_their_document_and_attention(visit, searcher):
    page = visit(searcher)
    expect(page.locator("#summary")).to_contain_text("Ask your documents")
    expect(page.locator("#skipped")).to_contain_text("broken.pdf is a damaged PDF")
    card = ask(page, FERRY)
    expect(card.locator("mark")).to_have_text("Jon Berg")
    expect(card.locator(".source")).to_contain_text("ferry.txt · line 121")
    score = searcher.call("/ask", question=FERRY)[0]["score"]
    expect(card.locator(".confidence")).to_contain_text(f"{min(score, 0.99):.0%}")
    expect(page.locator(".doubt")).to_have_count(0)

    button(card, "Attention").click()
    card.get_by_role("button", name="built", exact=True).click()
    passage = card.locator(".text").first.text_content()
    weights = searcher.call("/attention", question=FERRY, context=passage)["context_to_question"]
    shown = card.locator(".attention span").evaluate_all("all => all.map(x => Number(x.title))")
    assert shown == pytest.approx([row[1] for row in weights], abs=1e-3)

    button(card, "Open document").click()
    viewer = page.get_by_role("dialog")
    expect(viewer.locator("mark.answer")).to_be_in_viewport()
    expect(viewer).not_to_contain_text("On day 0 ")
    button(viewer, "Show earlier text").click()
    expect(viewer).to_contain_text("On day 0 ")
    expect(button(viewer, "Show earlier text")).to_have_count(0)
    button(viewer, "Select the answer").click()
    press(page, "Home ArrowRight Shift+ArrowRight Enter")
    assert saved(searcher, "Saved", page) == [(("day 0",), (3, 8))]
    expect(button(card, "Open document")).to_be_focused()

    button(page, "Show more passages").click()
    expect(page.locator("#results article")).to_have_count(10)
    ask(page, "which planet is the largest")
    expect(page.locator(".doubt")).to_contain_text("No passage is likely")


def test_markup_stays_text_and_a_narrow_screen_holds_it(visit, searcher):
    def check(part):
        expect(part).to_contain_text("<b>Oda</b> Fenwick. <script>")
        expect(part).to_contain_text("<img src=x")
        assert part.locator("b, i, img, script").count() == 0 and page.title() == "tfbidaf"
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page = visit(searcher)
    page.set_viewport_size({"width": 320, "height": 600})
    card = ask(page, "who painted the <i>tower</i> " + "z" * 80)
    button(card, "Attention").click()
    expect(card.locator(".attention .text")).to_contain_text("<script>")
    check(card)
    button(card, "Open document").click()
    check(page.get_by_role("dialog"))
    press(page, "Escape")
    button(card, "Confirm").click()
    page.get_by_role("link", name="Labels").click()
    check(page.locator("#review"))


def test_a_span_is_selected_and_undone_by_keyboard_alone(visit, client):
    page = visit(client)
    expect(page.get_by_label("Passage", exact=True)).to_be_focused()
    page.keyboard.insert_text(PASTED)
    press(page, "Tab W h o Enter")
    expect(page.locator("mark")).to_have_text("Mira")
    press(page, "Tab Tab Tab Tab Tab Enter")  # Past Ask and the three candidates.
    assert saved(client, "Mira", page) == [(("Mira",), (11, 15))]

    press(page, "Tab Enter ArrowDown ArrowRight ArrowRight ArrowRight Shift+ArrowRight Enter")
    assert saved(client, "7%", page) == [(("7%",), (29, 31))]
    expect(page.locator("mark.labelled")).to_have_text("7%")
    press(page, "Enter End ArrowUp ArrowUp Shift+ArrowLeft Shift+ArrowLeft Shift+ArrowRight")
    expect(page.locator(".picker .primary")).to_contain_text(". 𝒜")
    press(page, "Escape")
    expect(button(page, "Select the answer")).to_be_focused()

    press(page, "Tab Enter")
    assert saved(client, "no answer", page) == [((), None)]
    press(page, "Control+z Control+z")
    expect(button(page, "Confirm")).to_have_attribute("aria-pressed", "true")
    assert saved(client, "Undone", page) == [(("Mira",), (11, 15))]
    press(page, "Control+z Control+z")
    assert saved(client, "nothing to undo", page) == []
    press(page, "/")
    expect(page.get_by_label("Question")).to_be_focused()


def test_a_span_is_selected_by_mouse_or_from_the_candidates(visit, client):
    page = visit(client)
    card = ask(page, "Where?", PASTED)
    button(card, "Tolvan").click()
    button(card, "Confirm").click()
    assert saved(client, "Tolvan", page) == [(("Tolvan",), (37, 43))]
    mark, text = card.locator("mark").bounding_box(), card.locator(".text").bounding_box()
    page.mouse.move(mark["x"] + 1, mark["y"] + 8)
    page.mouse.down()
    page.mouse.move(text["x"] + text["width"] - 2, mark["y"] + 8, steps=3)
    page.mouse.up()
    button(card, "came back").click()
    assert saved(client, "came back", page) == [(("Tolvan. It came back.",), (37, 58))]


def test_a_long_passage_is_scrolled_to_its_answer_and_no_answer_is_said(visit, client):
    page = visit(client)
    card = ask(page, "Who?", "It rained. " * 400 + "Jon Berg came.")
    card.scroll_into_view_if_needed()
    expect(card.locator("mark")).to_be_in_viewport()
    card = ask(page, "Who?", "wasps")
    expect(card.get_by_role("heading")).to_have_text("No answer found in this passage")
    expect(button(card, "Confirm")).to_be_hidden()


def test_labels_are_reviewed_removed_and_restored(visit, client):
    page = visit(client, "#labels")
    expect(page.locator("#review")).to_contain_text("No labels yet")
    for n in range(31):  # As another server would.
        LabelFile(client.labels).save(Label.new(f"Who {n}?", PASTED, (11, 15), "bees.txt"))
    page.get_by_role("link", name="Ask").click()
    page.get_by_role("link", name="Labels").click()
    entries = page.locator("#review article")
    expect(entries).to_have_count(30)
    expect(page.locator("#review pre")).to_contain_text(f"--train {client.labels}")
    button(page, "Show older labels").click()
    expect(entries.last).to_contain_text("Who 0?")
    expect(entries.last.locator("mark")).to_have_text("Mira")
    button(entries.last, "Remove").click()
    assert len(saved(client, "Removed", page)) == 30
    button(page, "Undo").click()
    assert saved(client, "Undone", page) == [(("Mira",), (11, 15))] * 31
    assert read_examples(client.labels)[-1].title == "bees.txt"


def test_waiting_and_failures_are_shown_and_can_be_tried_again(visit, client):
    page, held = visit(client), []
    summary = page.locator("#summary")
    ask(page, "Who?")
    expect(summary).to_have_text("Paste a passage first.")
    ask(page, "x" * 5_001, PASTED)
    expect(summary).to_contain_text("the limit is 5,000")

    page.route("**/answer", lambda route: held.append(route), times=1)
    card = ask(page, "Who?")
    expect(summary).to_have_text("Reading the passage…")
    while not held:
        page.wait_for_timeout(10)
    held[0].abort()
    expect(summary).to_contain_text("Is tfbidaf-serve still running?")
    button(summary, "Try again").click()

    button(card, "Attention").click()
    expect(card.get_by_role("alert")).to_contain_text("does not attend")
    client.labels.write_text("my notes")
    button(card, "Confirm").click()
    expect(page.locator("#notice")).to_contain_text("Not saved.")
    expect(card.locator(".saved")).to_be_hidden()
    client.labels.unlink()
    button(page.locator("#notice"), "Try again").click()
    assert saved(client, "Mira", page) == [(("Mira",), (11, 15))]


def test_the_api_page_lists_every_route_and_can_call_one(visit, client):
    page, paths = visit(client, "/docs"), client.call("/openapi.json")["paths"]
    routes = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    assert {"POST /ask", "POST /answer"} <= set(routes)
    expect(page.locator("h2")).to_have_text(routes)
    route = page.locator("article", has_text="POST /answer")
    expect(route).to_contain_text("handle_impossible_answer")
    route.get_by_text("Try it").click()
    button(route, "Send").click()
    expect(route.locator("pre")).to_contain_text('"answer": "Mira"')
