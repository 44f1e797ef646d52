import base64
import csv
import html
import io
import os
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.shell import sushi

NAME = "=<img src=x onerror=alert(1)>$_$"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "scene.toml").write_text('[tower]\nlayers = ["###", "#.#", "###", "###"]')
    (folder / f"{NAME}.py").write_text(
        "def choose(view, moves, rng):\n    view.note('</i><script>alert(1)</script>')\n"
        "    return 'pull 2a sideways to ' + moves[-1].to"
    )
    arguments = [
        "--players",
        f"{NAME}.py,novice",
        "--games",
        2,
        "--seed",
        1,
        "--scene",
        "scene.toml",
        "--option",
        "die=off",
    ]
    arguments += ["--sweep", "tremor=0,0.2", "--report", "report.html", "--csv", "games.csv"]
    done = sushi("run", "sushi-tower", *arguments, cwd=folder, SUSHI_HOME=str(folder))
    assert (done.returncode, done.stderr) == (0, "")
    return folder


@pytest.mark.xdist_group("report")
def test_names_stay_text_in_the_spreadsheet(written):
    rows = list(csv.DictReader((written / "games.csv").open(encoding="utf-8-sig")))
    assert len(rows) == 2 * 2 * 2
    assert {row["player"] for row in rows} == {f"'{NAME}", "novice"}
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert {(row["cause"], row["layer"]) for row in rows if row["player"] != "novice"} == {("tipped", "2")}


@pytest.mark.xdist_group("report")
def test_the_report_stands_alone_in_a_browser_and_names_stay_text(written):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not browser:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs Chromium (Debian: apt-get install chromium)")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    # No name resolves, so the browser can reach nothing but the file.
    own = [f"--user-data-dir={written / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    page = subprocess.run(
        [browser, *flags.split(), *own, (written / "report.html").as_uri()],
        capture_output=True,
        timeout=300,
        encoding="utf-8",
    ).stdout
    assert re.findall("<h2>(.*?)</h2>", page)[:5] == [
        "The sweep",
        "Who beat whom",
        "How long they lasted",
        "Where and why it fell",
        "Telling collapses",
    ]
    assert "<script" not in page
    plots = 1 + 2 * 3  # the sweep; and for each of its settings the wins, the lengths and the falls
    assert page.count(f">{html.escape(NAME)}</text>") == page.count("<svg") == plots
    assert html.escape("</i><script>alert(1)</script>") in page
    (source,) = {
        source for tag in re.findall("<[^>]*>", page) for source in re.findall(r'(?:src|href)="([^#].*?)"', tag)
    }
    clip = Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/webp;base64,"))))
    assert clip.n_frames > 10
