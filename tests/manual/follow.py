"""`python -m tests.manual.follow GUIDE...` follows guides on the public data in FASTVEC_DATA, and
writes what each example prints into its page. The files that a guide makes stay in the folder that
this names."""

import contextlib
import io
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.manual.pages import EXAMPLE
from tests.manual.real_files import REAL_FILES

# The one is done already, and the other waits for Ctrl-C.
PASSED_OVER = re.compile(r"^(pip install|fastvec explore) .*\n", re.MULTILINE)


def printed_by(example, names):
    if example["file"]:
        Path(example["file"]).write_text(example["code"])
        return ""
    if example["language"] == "python":
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(example["code"], names)
        return printed.getvalue()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = ["bash", "-ec", PASSED_OVER.sub("", example["code"])]
    report = subprocess.STDOUT if "fastvec run" in example["code"] else None
    return subprocess.check_output(shell, env=os.environ | {"PATH": path}, stderr=report, text=True)


def with_output(example, names):
    lines = printed_by(example, names).rstrip().splitlines()
    if example["output"] is None:
        return example[0]
    before = example.string[example.start() : example.start("output")]
    return before + "".join(f"{line.rstrip()}\n" for line in lines) + "```\n"


def follow(page, data):
    text, folder = page.read_text(), tempfile.mkdtemp(prefix=f"{page.stem}-")
    sys.stderr.write(f"{page.name} runs in {folder}\n")
    with contextlib.chdir(folder):
        for name, content in REAL_FILES[page.stem](data).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        page.write_text(EXAMPLE.sub(partial(with_output, names={"__name__": "guide"}), text))


if __name__ == "__main__":
    os.environ["FASTVEC_CACHE"] = "downloads"  # where a guide's files may stand for what it fetches
    for guide in sys.argv[1:]:
        follow(Path(guide).resolve(), Path(os.environ["FASTVEC_DATA"]).resolve())
