"""`%load_ext fastvec`."""

import atexit
from pathlib import Path
from typing import Any

from fastvec._base import gensim_report
from fastvec.integrations.gensim._install import install


def extend(shell: Any) -> None:
    install(pickles=True)
    report = gensim_report.start()
    atexit.register(Path(report).unlink, missing_ok=True)
    shell.events.register("post_run_cell", lambda _: gensim_report.tell(report))
