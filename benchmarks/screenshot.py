"""Make the README's picture, the report's first screen and its classes: python benchmarks/screenshot.py"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH, SCALE, COLOURS = 1140, 1.5, 128


def capture(report: Path) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, device_scale_factor=SCALE, offline=True)
        page.goto(report.resolve().as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        bottom = page.eval_on_selector("#classes", "element => element.getBoundingClientRect().bottom")
        return page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", nargs="?", type=Path, default=Path("reports/report.html"))
    parser.add_argument("picture", nargs="?", type=Path, default=Path("docs/images/report.png"))
    arguments = parser.parse_args()
    arguments.picture.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.open(io.BytesIO(capture(arguments.report))).convert("RGB")
    picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(arguments.picture, optimize=True)
    print(f"{arguments.picture}: {arguments.picture.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
