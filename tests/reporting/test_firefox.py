"""Playwright can't drive Debian's Firefox, so this speaks Firefox's own protocol, Marionette."""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest

PREFERENCES = """
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
"""
SMOKE = """
const done = arguments[0];
const type = (selector, text) => {
  const input = document.querySelector(selector);
  input.value = text;
  input.dispatchEvent(new Event("input"));
};
const texts = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);
const waiting = setInterval(() => {
  if (!document.querySelector(".rule-plot > svg > .point")) return;
  clearInterval(waiting);
  type(".rules .search", "yeast");
  type(".pick", "sauce tomato");
  document.querySelector(".rules td .more").click();
  done({
    rows: [...document.querySelectorAll(".rules > .whole tbody tr")].map((row) => row.textContent),
    nodes: texts(".rules .network .label title"),
    product: texts(".picked"),
    dialog: texts("dialog[open] h2"),
  });
}, 50);
"""


@pytest.fixture
def firefox(tmp_path):
    """A function that sends one command, and gives its answer."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("firefox is not on the PATH")
    (tmp_path / "user.js").write_text(PREFERENCES)
    process = subprocess.Popen(
        [program, "--headless", "--marionette", "--offline", "--no-remote", "--profile", tmp_path],
        env=os.environ | {"HOME": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        port, deadline = tmp_path / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        address = ("127.0.0.1", int(port.read_text()))
        with socket.create_connection(address, 180) as link, link.makefile("rb") as answers:

            def receive():
                digits = iter(lambda: answers.read(1) or b":", b":")
                return json.loads(answers.read(int(b"".join(digits))))

            def send(command, **parameters):
                message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
                link.sendall(b"%d:%s" % (len(message), message))
                *_, error, answer = receive()
                assert not error
                return answer

            receive()
            send("NewSession", timeouts={"script": 120_000})
            yield send
    finally:
        process.terminate()
        process.wait()


def test_a_report_works_in_firefox(firefox, shop_page):
    firefox("Navigate", url=shop_page.as_uri())
    seen = firefox("ExecuteAsyncScript", script=SMOKE, args=[])["value"]
    assert seen["rows"] and all("yeast" in row for row in seen["rows"])
    assert {"flour", "yeast"} <= set(seen["nodes"])
    assert seen["product"] == ["tomato sauce"]
    assert seen["dialog"] == ["The counts behind a rule"]
