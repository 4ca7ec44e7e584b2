"""The one function that owns a run: resuming, callbacks, checkpoints and clusters."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from fastvec._base.progress import progress_bar
from fastvec._base.settings import yes_or_no
from fastvec._base.threads import stop_if_abandoned
from fastvec._base.types import PathName
from fastvec.engine.checkpoint_file import CheckpointFile
from fastvec.engine.checkpoints import NEVER, Checkpoints, checked_interval
from fastvec.engine.cluster import RayCluster, gather_team
from fastvec.engine.history import Epoch, Position, got_worse, log_epoch
from fastvec.engine.learned import Learned
from fastvec.engine.task import MatrixTask
from fastvec.engine.trainer import Trainer
from fastvec.errors import SettingError, warn
from fastvec.text.sources import files_of

Callback: TypeAlias = Callable[[Any, Epoch], object]
Callbacks: TypeAlias = Callback | Iterable[Callback] | None
Outcome = TypeVar("Outcome", bound=Learned)

CHECKPOINT_EVERY = "10min"
_MAY_CHANGE = "workers", "precision"  # when a run is resumed


class RunOptions(NamedTuple):
    """`Word2Vec.fit` says what each means."""

    callbacks: Callbacks = None
    checkpoint: PathName | None = None
    checkpoint_every: float | str = CHECKPOINT_EVERY
    resume: bool = False
    cluster: RayCluster | None = None


def run(
    trainer: Trainer,
    source: Any,
    kind: type[Outcome],
    options: RunOptions = RunOptions(),  # noqa: B008
    shown_as: Callable[[Outcome], AbstractContextManager[Any]] = nullcontext,
) -> Outcome:
    """Train to the end, or until a callback or the held-out loss says to stop. A callback gets what
    `shown_as` makes of the result so far."""
    callbacks, history, position = _checked_callbacks(options.callbacks), list[Epoch](), Position()
    interval = checked_interval(options.checkpoint_every)
    file = _checkpoint_file(trainer, source, kind, options)
    source = file.as_first_read(source) if file else source

    def write_checkpoint() -> None:
        if file and isinstance(task, MatrixTask):
            with task.lend() as weights:
                file.write(trainer.result(kind, weights, history).contents(), task, position)

    def is_told_to_stop() -> bool:
        with shown_as(trainer.result(kind, task.snapshot(), history)) as model:
            answers = [callback(model, history[-1]) for callback in callbacks]
        return any(answer is True or answer is np.True_ for answer in answers)

    def report(turn: int) -> bool:
        stop_if_abandoned()  # a study's runs are on threads of their own, which hear no Ctrl-C
        show(len(history), turn / task.n_turns)
        return checkpoints.is_due()

    with ExitStack() as stack:
        if options.cluster:
            team = stack.enter_context(gather_team(options.cluster, trainer.settings["workers"]))
            source = team.read(source, trainer.start.text_settings)
        task, epochs = trainer.task(source), trainer.settings["epochs"]
        checkpoints = Checkpoints(interval if file else NEVER, write_checkpoint)
        if file:
            history, position = file.resume(cast(MatrixTask, task), trainer, kind)
            stack.enter_context(checkpoints)
        epochs_done = len(history) + position.turn / position.n_turns
        with progress_bar(task.n_tokens, epochs, epochs_done) as show:
            while len(history) < epochs:
                started = time.perf_counter()
                progress = task.advance(len(history), position.turn, report)
                position = position.after(progress, task.n_turns, time.perf_counter() - started)
                if position.turn < task.n_turns:
                    checkpoints.save()
                    continue
                history.append(position.as_epoch(len(history) + 1, task))
                log_epoch(history[-1], epochs)
                position, stops = Position(), True
                if is_saved := len(history) == epochs or checkpoints.is_due(len(history)):
                    checkpoints.save()
                try:
                    stops = bool(callbacks) and is_told_to_stop()
                finally:  # however the run stops here, its checkpoint is up to date
                    if stops and not is_saved:
                        checkpoints.save()
                if stops or (task.stops_early and got_worse(history)):
                    break
        if all(math.isnan(epoch.loss) for epoch in history):
            warn(
                "nothing was trained, since no document kept two words; a line is a document, "
                "and on a tiny corpus try sample=0 and min_count=1"
            )
        return cast(Outcome, trainer.finished(trainer.result(kind, task.finish(), history)))


def _checked_callbacks(given: Callbacks) -> list[Callback]:
    listed = list(given) if isinstance(given, Iterable) else [given] if given else []
    if not all(map(callable, listed)):
        raise SettingError("callbacks must be functions that take the model and the epoch")
    return listed


def _checkpoint_file(
    trainer: Trainer, source: Any, kind: type[Learned], options: RunOptions
) -> CheckpointFile | None:
    if options.checkpoint is None:
        if options.resume:
            raise SettingError("resume needs the checkpoint to go on from")
        return None
    same = {name: value for name, value in trainer.settings.items() if name not in _MAY_CHANGE}
    same["nodes"] = options.cluster and options.cluster.nodes
    resume = yes_or_no("resume", options.resume)
    inputs = [*files_of(source), *trainer.start.files]
    return CheckpointFile(options.checkpoint, inputs, kind.kind, same, resume)
