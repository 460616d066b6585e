"""Take docs/review.png from `prov-memory demo --serve`, with the chromium on PATH: python scripts/screenshot.py"""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "review.png"


def take(address: str) -> None:
    """Open a guess, and keep its page down to what rests on it directly."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1120, "height": 852}, color_scheme="light")
        page.goto(f"{address}#/search?q=payment+timeouts")
        page.get_by_role("link", name="Night-time payment timeouts").click()
        page.mouse.move(0, 0)
        page.locator(".node[aria-current]").wait_for()
        page.locator("#waiting").wait_for()
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    line = [sys.executable, "-m", "prov_memory", "demo", "--serve"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            take(next(word for word in server.stdout.readline().split() if word.startswith("http://")))
        finally:
            server.send_signal(signal.SIGINT)
