"""Running the explorer's command, and opening its page."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments):
    """Yields the address. The server must stop cleanly, with nothing more said."""
    command = [sys.executable, "-m", "fastvec", "explore", *arguments, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
            server.send_signal(signal.SIGINT)
            assert (server.wait(30), server.stderr.read()) == (0, "")
        finally:
            server.kill()


@contextmanager
def watched(browser, address):
    """Fails the test on any script error, dialog or request to elsewhere."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog) or dialog.dismiss())
    page.on("request", lambda each: each.url.startswith(address) or faults.append(each.url))
    page.goto(address)
    yield page
    page.close()
    assert faults == []
