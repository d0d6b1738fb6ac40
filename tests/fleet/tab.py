"""The live page in a browser. With PMU_SCREENSHOTS=FOLDER the tests leave pictures there."""

import os
import re
import time
from typing import Any

from harness import wait_for

SCALES = {"": 1, "%": 0.01, "W": 1, "°C": 1, "GHz": 1e9, "ns": 1e-9,
          "B/s": 1, "kB/s": 1e3, "MB/s": 1e6, "GB/s": 1e9, "TB/s": 1e12, "/s": 1}
FIGURES = """return [...document.querySelectorAll("[data-figure]")].map((figure) =>
  [figure.closest("[data-place]").dataset.place, figure.dataset.figure, figure.textContent])"""


def number_in(text: str) -> tuple[float, float]:
    """A figure in its base unit, and how far it may have been rounded."""
    found = re.fullmatch(r"(?:≈ )?(\d+\.?(\d*)) ?(.*)", text)
    assert found, text
    number, decimals, unit = found.groups()
    return float(number) * SCALES[unit], 0.5 * 10 ** -len(decimals) * SCALES[unit]


class Tab:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.run = driver.execute_script
        self.console()

    def open(self, address: str, query: str = "") -> None:
        self.look(1100, "light")
        self.driver.get(f"http://{address}/{query}")

    def close(self) -> None:
        self.driver.get("about:blank")

    def text(self, selector: str) -> Any:
        return self.run("const found = document.querySelector(arguments[0]);"
                        "return found?.checkVisibility() ? found.innerText : ''", selector)

    def await_text(self, selector: str, pattern: str) -> None:
        wait_for(lambda: re.search(pattern, self.text(selector)), f"{pattern} in {selector}")

    def console(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def look(self, width: int, scheme: str, height: int = 800) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def check_looks(self, name: str) -> None:
        """Nothing sticks out sideways, and the colours follow the user's scheme."""
        for width, scheme in [(1100, "light"), (1100, "dark"), (340, "light"), (340, "dark")]:
            self.look(width, scheme)
            time.sleep(0.3)  # The charts follow the new size.
            self.look(width, scheme, self.run("return document.documentElement.scrollHeight"))
            assert self.run("return document.documentElement.scrollWidth") <= width
            colour = self.run("return getComputedStyle(document.body).backgroundColor")
            assert (int(re.findall(r"\d+", colour)[0]) > 128) == (scheme == "light")
            if folder := os.environ.get("PMU_SCREENSHOTS"):
                self.driver.save_screenshot(f"{folder}/{name}-{width}-{scheme}.png")

    def figures(self) -> dict[tuple[str, str], str]:
        """The text of each, by place and id."""
        return {(place, name): text for place, name, text in self.run(FIGURES)}

    def await_figure(self, place: str, name: str, pattern: str) -> None:
        self.await_text(f"[data-place='{place}'] [data-figure={name}]", pattern)

    def cause_of(self, place: str, name: str) -> Any:
        """Follows a figure that is not measured, and gives the row that it leads to."""
        self.await_figure(place, name, "not measured")
        self.run("document.querySelector(arguments[0]).click()",
                 f"[data-place='{place}'] [data-figure={name}]")
        return self.text(":target")

    def highest(self, line: str) -> tuple[float, float]:
        """The time and the height that a chart's legend gives for a line's peak."""
        selector = f"[data-line='{line}']"
        self.await_text(selector, r"\d:\d\d")
        time_text = self.run("return document.querySelector(arguments[0]).dataset.time", selector)
        return float(time_text), number_in(self.text(f"{selector} b"))[0]
