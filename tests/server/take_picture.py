"""Retakes docs/serving.png from Debian's licence texts. Arguments go to tfbidaf-serve."""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

LICENCES = Path("/usr/share/common-licenses")
NAMES = ("Apache-2.0", "Artistic", "BSD", "CC0-1.0", "GFDL-1.3", "GPL-3", "LGPL-3", "MPL-2.0")
QUESTION = "how long do I have to cure a violation of the GPL"
PICTURE = Path(__file__).parents[2] / "docs/serving.png"
SERVE = "import sys; from tfbidaf.cli.serve import main; sys.exit(main())"
WIDTH = 880


def photograph(url):
    """The first two results, with the first one's attention."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
        page.goto(url)
        page.get_by_label("Question", exact=True).fill(QUESTION)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Attention").first.click()
        page.wait_for_selector(".attention .text")
        second = page.locator("article").nth(1).bounding_box()
        height = second["y"] + second["height"] + 10
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "licences")).mkdir()
        for name in NAMES:
            shutil.copy(LICENCES / name, folder / f"{name}.txt")
        flags = [folder.name, "--port=0", "--index=index", *sys.argv[1:]]
        command = [sys.executable, "-c", SERVE, *flags]
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
            try:
                picture = photograph(server.stdout.readline().strip() or sys.exit(1))
            finally:
                server.terminate()
    colours = Image.open(io.BytesIO(picture)).convert("RGB")
    colours.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(PICTURE, optimize=True)
