"""Models whose training can be checkpointed, resumed and continued on more text."""

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar, NamedTuple, Self

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source, files_of
from fastvec.errors import SettingError, warn
from fastvec.formats.streams import PathName
from fastvec.models.checkpoint_file import CheckpointFile
from fastvec.models.start import Freeze, Start, Vectors
from fastvec.models.vector_model import (
    VECTOR_SIZE,
    Callbacks,
    Fitted,
    IterativeModel,
    Unpack,
    checked_callbacks,
)
from fastvec.settings import setting, yes_or_no
from fastvec.training.checkpoints import Checkpoints, checked_interval
from fastvec.training.chunked import ChunkedTask
from fastvec.training.cluster import RayCluster, gather_team
from fastvec.training.driver import Epoch
from fastvec.vectors.search import Floats

_CHECKPOINT_EVERY = "10min"


class Prepared(NamedTuple):
    task: ChunkedTask
    unpack: Unpack
    overruled: dict[str, Any]  # settings that the source brought with it


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class ContinuableModel(IterativeModel):
    _trains_on_cluster: ClassVar[bool] = False

    vector_size: int = setting(100, VECTOR_SIZE, "Numbers in a vector.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._overruled: dict[str, Any] = {}  # its own values of the settings that a source brought

    def fit(
        self,
        source: Corpus | Source,
        *,
        callbacks: Callbacks = None,
        vectors: Vectors = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = _CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train from scratch. If that fails or is interrupted, the model stays as it was.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            callbacks: Each gets the model and an `Epoch` after every epoch; True stops training.
            vectors: `KeyedVectors`, or a file of them, for the corpus's words to start from.
            freeze: Words whose starting vectors stay as they are; True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Go on from the checkpoint. The corpus and settings must be the same.
            cluster: Train on several machines (`Word2Vec` and `FastText`).
        """
        self._check_run()
        start = Start.checked(vectors, freeze, self.vector_size)
        return self._run(source, start, callbacks, checkpoint, checkpoint_every, resume, cluster)

    def update(
        self,
        source: Corpus | Source,
        add_words: bool = True,
        *,
        callbacks: Callbacks = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = _CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train on more text, for the model's `epochs` and from its `alpha` again.

        With `add_words`, new words that occur `min_count` times get rows after the old ones. The
        other arguments are those of `fit`.
        """
        old = self._learned
        with self._as_it_was_fitted():
            settings = self._check_run()
            for name in self._shaping_settings():
                if settings[name] != old.settings[name]:
                    raise SettingError(f"update cannot change {name} from {old.settings[name]!r}")
            add_words = yes_or_no("add_words", add_words)
            start = Start.checked(old.wv, freeze, self.vector_size, old=old, add_words=add_words)
            return self._run(
                source, start, callbacks, checkpoint, checkpoint_every, resume, cluster
            )

    @contextmanager
    def _as_it_was_fitted(self) -> Iterator[None]:
        """Take on the settings that the fit's source imposed, as a loaded model has them."""
        own = {name: each for name, each in self._overruled.items() if getattr(self, name) == each}
        vars(self).update({name: self._learned.settings[name] for name in own})
        try:
            yield
        except BaseException:
            vars(self).update(own)
            raise

    def _shaping_settings(self) -> list[str]:
        """Those that give the weights their shapes and meanings."""
        return ["vector_size"]

    def _check_start(self, start: Start) -> None:
        """Refuse what this model cannot start from."""

    def _files_of(self, source: Any) -> list[str]:
        return files_of(source)

    @abstractmethod
    def _prepare(self, source: Any, start: Start) -> Prepared:
        """Read the source, which is a `Team` on a cluster, and set up a task at its start."""

    @abstractmethod
    def _weights(self, fitted: Fitted) -> dict[str, Floats]:
        """The inverse of `Prepared.unpack`."""

    def _run(
        self,
        source: Any,
        start: Start,
        callbacks: Callbacks = None,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = _CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        settings, hooks = self._check_run(), checked_callbacks(callbacks)
        interval = checked_interval(checkpoint_every)
        self._check_start(start)
        self._check_cluster(cluster)
        file, history = None, list[Epoch]()
        if checkpoint is not None:
            run = {name: value for name, value in settings.items() if name != "workers"}
            run["nodes"] = cluster and cluster.nodes
            resume = yes_or_no("resume", resume)
            file = CheckpointFile(checkpoint, self._files_of(source), self._kind, run, resume)
        elif resume:
            raise SettingError("resume needs the checkpoint to go on from")

        with ExitStack() as stack:
            if cluster:
                team = stack.enter_context(gather_team(cluster, self.workers))
                source = team.read(source, start.tokenizer)
            task, unpack, overruled = self._prepare(source, start)
            del source
            own = {name: settings[name] for name in overruled}
            settings |= overruled
            if file:
                history += self._restore(file, task, start)
                write = _writer(file, task, unpack, settings, history)
                task.checkpoints = stack.enter_context(Checkpoints(interval, write))
            self._train(task, unpack, settings, hooks, history)
            self._overruled = own
        if all(math.isnan(epoch.loss) for epoch in self.history):
            warn(
                "nothing was trained, since no document kept two words; a line is a document, "
                "and on a tiny corpus try sample=0 and min_count=1"
            )
        return self

    def _check_cluster(self, cluster: RayCluster | None) -> None:
        if not isinstance(cluster, RayCluster | None):
            raise SettingError(f"cluster must be a RayCluster, not {cluster!r:.50}")
        if cluster and not self._trains_on_cluster:
            raise SettingError("only Word2Vec and FastText can train on a cluster")

    def _restore(self, file: CheckpointFile, task: ChunkedTask, start: Start) -> list[Epoch]:
        saved = file.saved and self._from_native(file.saved, None)._learned
        file.attach(
            task, start.fingerprint(task.fingerprint()), self._weights(saved) if saved else {}
        )
        return saved.history if saved else []


def _writer(
    file: CheckpointFile,
    task: ChunkedTask,
    unpack: Unpack,
    settings: dict[str, Any],
    history: list[Epoch],
) -> Callable[[], None]:
    def write() -> None:
        with task.lend() as weights:
            file.write(Fitted.of(weights, unpack, settings, history), task)

    return write
