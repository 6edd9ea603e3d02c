import re
import shutil

import pytest
from playwright.sync_api import sync_playwright
from sample_reports import report_saying, sample_report

from derive.report import render
from derive.report.mathml import sentence, typeset

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_report(browser, tmp_path):
    context = browser.new_context(offline=True)
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"

    def opened(report):
        path.write_text(render(report, "html"), "utf-8")
        page = context.new_page()
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        return page

    yield opened
    context.close()


def test_a_slip_is_typeset_with_its_matrices_and_its_fix(open_report):
    slip = open_report(sample_report()).locator("article.refuted")
    numerator, denominator = (part.bounding_box() for part in slip.locator("mfrac").first.locator("> *").all())
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    assert slip.locator("mark").inner_text() == "n-d+1"
    assert slip.locator(".matrix").first.locator("td").all_inner_texts() == ["1/2", "0", "0", "1/2"]
    assert (slip.locator("del").inner_text(), slip.locator("ins").inner_text()) == ("+", "-")


def test_the_filter_hides_and_shows_a_verdict(open_report):
    page = open_report(sample_report())

    def shown():
        return [step.get_attribute("class") for step in page.locator("article:visible").all()]

    page.get_by_label("2 proved").uncheck()
    assert shown() == ["refuted", "undecided", "tested"]
    page.get_by_label("2 proved").check()
    assert shown() == ["refuted", "proved", "proved", "undecided", "tested"]


def test_nothing_runs_off_a_phones_screen(open_report):
    page = open_report(report_saying("x + " * 300))
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize(
    "text", ["<script>document.title=1</script>", '"><img src=x onerror=alert(1)>', "&lt;script&gt;", "javascript:x"]
)
def test_users_text_stays_text(open_report, text):
    page = open_report(report_saying(text))
    assert page.locator("script, img, [href]:not([href^='#claim-']), [onerror], [style]").count() == 0
    assert page.locator("h2").first.inner_text() == text


@pytest.mark.parametrize("latex", [r"\myMacro{x}", r"x^", r"\left(", "{" * 1500 + "}" * 1500])
def test_what_cannot_be_typeset_is_shown_as_written(latex):
    assert typeset(latex) == f"<code>{latex}</code>"


def test_bare_latex_among_words_is_typeset():
    shown = sentence(r"holds if \Phi^\top \Phi is a multiple of $\arg\min_x f$")
    assert re.sub("<math.*?</math>", "#", shown) == "holds if # is a multiple of #"
