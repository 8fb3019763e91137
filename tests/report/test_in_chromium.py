import shutil

import pytest
from chemextract.tools.cli import app
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

import chemextract
from chemextract.reactions.model import Part, Reaction, SchemePage
from chemextract.report.pages import parse_report, reactions_report
from chemextract.results import ParsedPage, TextBlock

MARKUP = '"><script>document.title = "run"</script><img src=x id=planted>{{ 7 * 7 }}'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Whatever the test, it must fetch nothing, log no error and decode every picture."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, permissions=["clipboard-read"])
    page, file, faults = context.new_page(), tmp_path / "shown.html", []
    page.on("request", lambda request: request.url.startswith(("data:", file.as_uri())) or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def opened(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        assert page.locator("img").evaluate_all("images => images.every(image => image.naturalWidth > 0)")
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def parsed(example_pdf):
    page = chemextract.parse(example_pdf).pages[0]
    for molecule, confidence in zip(page.molecules, (0.99, 0.7, 0.95, 0.2, 0.8), strict=True):
        molecule.confidence = confidence
    return page


def order(page):
    return page.locator("#molecules article").evaluate_all("cards => cards.map(card => card.id.slice(3))")


def test_the_least_sure_come_first_each_beside_its_redrawing(show, parsed, example_pdf):
    page = show(parse_report(example_pdf, [parsed]))
    assert order(page) == ["m4", "m2", "m5", "m3", "m1"]
    crop, redrawing = (image.bounding_box() for image in page.locator("#p1-m4 img").all())
    assert crop["x"] + crop["width"] <= redrawing["x"] and crop["y"] == redrawing["y"]
    page.select_option("#order", "place")
    assert order(page) == ["m1", "m2", "m3", "m4", "m5"]


def test_boxes_lie_on_their_drawings_and_lead_to_their_cards(show, parsed, example_pdf):
    page = show(parse_report(example_pdf, [parsed]))
    sheet = page.locator("svg.sheet").bounding_box()
    page.mouse.click(sheet["x"] + 130 / 595 * sheet["width"], sheet["y"] + 205 / 480 * sheet["height"])
    expect(page.locator("article.chosen")).to_contain_text("O=C(O)c1ccccc1O")
    expect(page.locator("article.chosen")).to_be_in_viewport()
    page.locator("#p1-m2 img").first.click()
    expect(page.locator("#p1-m2-box")).to_contain_class("chosen")


def test_smiles_are_copied(show, parsed, example_pdf):
    page = show(parse_report(example_pdf, [parsed]))
    page.context.grant_permissions(["clipboard-write"])
    page.locator("#p1-m2 .copy").click()
    expect(page.locator("#p1-m2 .copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "CC(=O)Oc1ccccc1C(=O)O"


def test_it_fits_a_phone(show, parsed, example_pdf):
    page = show(parse_report(example_pdf, [parsed]))
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_reactions_are_drawn_and_a_documents_words_stay_words(show, parsed, example_pdf):
    molecules = [each.model_copy(update={"label": MARKUP, "warnings": [MARKUP]}) for each in parsed.molecules]
    start, end = (Part(**molecule.model_dump()) for molecule in molecules[:2])
    reaction = Reaction(
        source="",
        page=1,
        id="r1",
        reactants=[start, Part(bbox=(1, 1, 9, 9), text="7b")],
        products=[end],
        conditions=[TextBlock(text=MARKUP, bbox=(230, 190, 310, 200))],
        yield_percent=82,
        reaction_smiles=f"{start.smiles}>>{end.smiles}",
    )
    pages = [SchemePage(number=1, molecules=molecules, reactions=[reaction]), SchemePage(number=2, error=MARKUP)]
    page = show(reactions_report({example_pdf: pages}))
    expect(page.locator("#p1-r1 .scheme img")).to_have_count(2)
    expect(page.locator("#p1-r1 .scheme")).to_contain_text("7b")
    expect(page.locator("#p1-r1 .step")).to_contain_text(f"{MARKUP} yield 82%")
    expect(page.locator("#p1-r1 code")).to_have_text(reaction.reaction_smiles)
    expect(page.locator("main > .warning")).to_contain_text(f"could not be read: {MARKUP}")
    assert (page.title(), page.locator("#planted").count()) == ("example.pdf · chemextract", 0)


def test_a_page_with_nothing_on_it_is_still_shown(show, example_pdf):
    page = show(parse_report(example_pdf, [ParsedPage(number=1, width=595, height=480)]))
    expect(page.locator("main")).to_have_text("No molecule was found.")
    expect(page.locator("svg.sheet")).to_be_visible()


def match(claims, report, *smiles):
    return CliRunner().invoke(app, ["match", str(claims), "--html", str(report), "--smiles", *smiles])


def test_verdicts_come_with_the_claims_words_and_the_coloured_molecule(show, example_claims, tmp_path):
    assert match(example_claims, tmp_path / "match.html", "CCO", "CC(=O)Nc1ccc(O)cc1", MARKUP).exit_code == 1
    page = show((tmp_path / "match.html").read_text(encoding="utf-8"))
    expect(page.locator("article .badge")).to_have_text(["undetermined", "covered", "covered", "not covered"])
    covered = page.locator("article").nth(1)
    expect(covered.locator("mark")).to_have_text(["C1-4 alkyl", "hydroxy"])
    expect(covered).to_contain_text("hydroxy, C1-3 alkoxy or halogen")
    assert covered.locator("img").get_attribute("src").startswith("data:image/png")
    expect(page.locator("#claim-1")).to_contain_text("when R2 is halogen, R1 is not methyl")
    expect(page.locator("main")).to_contain_text("not legal advice")
    assert page.locator("#planted").count() == 0


def test_a_report_replaces_only_a_report(example_claims, tmp_path):
    mine = shutil.copy(example_claims, tmp_path)
    assert [match(mine, report, "CCO").exit_code for report in (mine, tmp_path, tmp_path / "no" / "a.html")] == [2] * 3
    assert (tmp_path / "claims.txt").read_text() == example_claims.read_text()
    assert [match(mine, tmp_path / "a.html", smiles).exit_code for smiles in ("CCO", "CCN")] == [0, 0]
    assert "CCN" in (tmp_path / "a.html").read_text(encoding="utf-8")
