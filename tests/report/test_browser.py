"""The pages as headless Chromium shows them."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from regprior.report.network import network_page
from regprior.report.regression import regression_page
from regprior.report.validation import validation_page
from tests.reports import CLOSER, TAG, regression, small_result, validation

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom --virtual-time-budget=2000 --window-size=500,900"
)
WATCH = "<script>const errors = []; addEventListener('error', (event) => errors.push(event.message))</script>"
PROBE = """<script>(async () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const texts = (...where) => all(...where).map((node) => node.textContent);
  const rows = () => all("#tables tr").map((row) => texts("td", row)).filter((cells) => cells.length);
  const set = (selector, value, event) =>
    Object.assign(all(selector)[0], { value }).dispatchEvent(new Event(event));
  const seen = { captions: texts("figcaption"), labels: texts("figure text, figure title") };
  STEPS
  const broken = all("svg").some((node) => /NaN|Infinity|undefined/.test(node.outerHTML));
  const overflows = document.documentElement.scrollWidth > innerWidth;
  const faults = { errors, images: all("img").length, ran: document.title === "ran", broken, overflows };
  document.body.textContent = JSON.stringify({ seen, faults });
})()</script></body>"""


@pytest.fixture
def visit(tmp_path):
    """Open a page, run `steps` of JavaScript on it, and return what they put in `seen`."""

    def run(page, steps=""):
        assert not re.search(r"(?:src|href)=[\"']?(?:https?:)?//", page)
        page = page.replace("<head>", f"<head>{WATCH}").replace("</body>", PROBE.replace("STEPS", steps))
        (path := tmp_path / "report.html").write_text(page, encoding="utf-8")
        command = ["chromium", *FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
        answer = json.loads(unescape(re.search(r"<body>(.*?)</body>", shown, re.DOTALL)[1]))
        assert not any(answer["faults"].values()), answer["faults"]
        return answer["seen"]

    return run


def test_the_search_tells_edges_apart_and_keeps_names_as_text(visit):
    steps = """
      seen.first = rows();
      seen.lines = all("#graph g").map((edge) => all("path", edge)[0].getAttribute("stroke-dasharray"));
      seen.heads = all("#graph g").map((edge) => all("path", edge)[1]?.getAttribute("fill") ?? "absent");
      set("select", "contradicted", "change"); seen.filtered = rows(); set("select", "", "change");
      all("#tables a")[0].click();
      await new Promise((done) => addEventListener("hashchange", done));
      seen.followed = all("input")[0].value;
      set("input", " LOST", "input"); seen.typed = rows();
      set("input", "flat", "input"); seen.dropped = texts("#message")[0];
      set("input", "<img", "input"); seen.similar = texts("#message a");
    """
    seen = visit(network_page(small_result()), steps)
    assert seen["first"] == [
        [CLOSER, "new", "unknown", "0.400", "1", "3"],
        ["known", "confirmed", "+ activates", "0.900", "3", "1"],
        [CLOSER, "new", "− represses", "0.800", "2", "2"],
        ["kept", "contradicted", "+ activates", "0.100", "0.5", "4"],
        ["lost", "contradicted", "–", "–", "–", "not kept"],
    ]
    assert len(set(seen["lines"][1:4])) == len(set(seen["heads"][:3])) == 3
    assert seen["filtered"] == seen["first"][3:]
    assert seen["followed"] == CLOSER and seen["similar"] == [TAG]
    assert [row[:2] for row in seen["typed"]] == [[TAG, "contradicted"]]
    assert "dropped as a gene: constant" in seen["dropped"]
    assert seen["captions"][0] == "Expected precision" and repr(TAG) in seen["captions"][-1]


def test_a_run_without_edges_still_has_a_page(visit):
    result = small_result()
    seen = visit(network_page(replace(result, edges=result.edges[:0])), "seen.heads = texts('h3')")
    assert "No edge was kept." in seen["heads"]


def test_the_validation_page_draws_each_method_beside_its_baselines(visit):
    seen = visit(validation_page(validation()), "seen.keys = texts('figure:first-of-type .legend span')")
    assert seen["captions"] == ["fusion on held-out edges", "clr on held-out edges", "Area under the curve"]
    assert seen["keys"][0].startswith("suggested cut")
    assert seen["keys"][1:] == ["your prior", "no prior", "shuffled prior", "hubs", "chance"]


def test_the_regression_page_draws_every_sample(visit):
    steps = "seen.points = all('figure:first-of-type > svg circle').length; seen.title = texts('h1')[0]"
    seen = visit(regression_page(regression()), steps)
    assert seen["captions"] == ["Held-out predictions", "Largest effects", "Weight of each prior"]
    assert seen["points"] == 20 and TAG in seen["labels"] and seen["title"] == f"Predicting {CLOSER}"
