"""`kanlog report` against `kanlog coverage`, and how soon its page answers in Chromium.

usage: python benchmarks/report.py TRAIN TEST
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

SEARCH = """() => {
  const field = document.querySelector("[name=q]"), start = performance.now();
  field.value = "the cake";
  field.dispatchEvent(new Event("input", {bubbles: true}));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run(["kanlog", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main(train: str, test: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        ratios = [
            seconds("report", train, test, "-o", path) / seconds("coverage", train, test)
            for _ in range(3)
        ]
        print(f"{median(ratios):.1f} times coverage, {path.stat().st_size / 1e6:.1f} MB")
        with sync_playwright() as playwright:
            flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=flags
            )
            page = browser.new_page()
            devtools = page.context.new_cdp_session(page)
            devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

            def cpu_ms() -> float:
                """The page's main thread's CPU time, which other processes do not lengthen."""
                metrics = devtools.send("Performance.getMetrics")["metrics"]
                return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

            page.goto(path.as_uri())
            page.wait_for_selector(".ready")
            print(
                f"usable after {page.evaluate('performance.now()'):.0f} ms, {cpu_ms():.0f} of CPU"
            )
            page.wait_for_timeout(2000)
            before = cpu_ms()
            print(f"a search takes {page.evaluate(SEARCH):.0f} ms, {cpu_ms() - before:.0f} of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
