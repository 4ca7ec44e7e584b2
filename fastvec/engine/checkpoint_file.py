"""A checkpoint: a model's native file, with what a run needs to go on from there."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from fastvec._base.settings import Real, Whole
from fastvec._base.types import PathName
from fastvec.engine.history import Epoch, Position
from fastvec.engine.task import MatrixTask
from fastvec.engine.trainer import Trainer
from fastvec.errors import FileError, FormatError, SettingError, warn
from fastvec.formats.native import NativeFile, as_damage_to, read_native, write_native
from fastvec.formats.output import check_output
from fastvec.formats.streams import path_name
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading

_OPTIMIZER = "optimizer."


class CheckpointFile:
    """Making one checks all that can be checked before the corpus is read."""

    def __init__(
        self, path: PathName, inputs: list[str], kind: str, run: dict[str, Any], resume: bool
    ) -> None:
        """`run` has the settings that must be the same for a run to go on."""
        self._name, self._kind, self._run = path_name(path), kind, run
        check_output(self._name, ["native"], inputs, default="native")
        self._saved: NativeFile | None = None
        has_content = os.path.exists(self._name) and os.path.getsize(self._name) > 0
        if has_content and resume:
            self._saved = self._open()
        elif has_content:
            self._refuse_to_lose_work()
        elif resume:
            warn(f"there is no checkpoint at {self._name} yet, so training starts afresh")

    def _refuse_to_lose_work(self) -> None:
        try:
            found = read_native(self._name, verify=False, writable=False).description
            is_finished = len(found["history"]) >= found["checkpoint"]["run"]["epochs"]
        except (FormatError, KeyError, TypeError):  # a model, or a file of another program
            raise FileError(
                f"{self._name} is not a checkpoint, and would be overwritten; "
                "choose another name for the checkpoint, or delete it"
            ) from None
        if not is_finished:
            raise FileError(
                f"{self._name} holds an unfinished run; go on with resume=True (--resume), "
                "or delete it"
            )

    def _open(self) -> NativeFile:
        file = read_native(self._name, verify=True)
        with as_damage_to(self._name):
            if file.kind != self._kind or "checkpoint" not in file.description:
                raise FormatError(f"{self._name} is not a checkpoint of a {self._kind} run")
            run = dict(file.description["checkpoint"]["run"])
        changed = [name for name, value in self._run.items() if run.get(name) != value]
        if changed:
            raise SettingError(
                f"to resume {self._name}, use the settings that it was made with: "
                + ", ".join(f"{name}={run.get(name)!r}" for name in changed)
            )
        return file

    def as_first_read(self, source: Any) -> Any:
        """Text that is still to be read is cut by the rule that the saved run had."""
        if self._saved and isinstance(source, Reading):
            rule = TextSettings.read(self._saved, None).tokenizer
            if source.arguments.get("tokenizer") == rule.name:
                return replace(source, arguments=source.arguments | {"tokenizer": rule.rule})
        return source

    def resume(self, task: MatrixTask, trainer: Trainer, kind: Any) -> tuple[list[Epoch], Position]:
        """Put the task where the saved run was, if there is one, and return how far that got."""
        self._fingerprint = trainer.start.fingerprint(task.fingerprint())
        saved, self._saved = self._saved, None
        if saved is None:
            return [], Position()
        with as_damage_to(self._name):
            found = saved.description["checkpoint"]
            its_fingerprint, position = found["fingerprint"], Position(**found["position"])
            for name, value in position._asdict().items():
                (Real(0) if name in ("loss", "seconds") else Whole(0))(name, value)
            Whole(position.turn + 1)("n_turns", position.n_turns)
        if its_fingerprint != self._fingerprint:
            rule = TextSettings.read(saved, None).tokenizer
            hint = f"; its text was read with tokenizer={rule.rule!r}" * (rule.rule != rule.name)
            raise SettingError(
                f"{self._name} was made with another corpus, or with other tags, frozen words, "
                "starting vectors or model to update; to train it on this text, load it and use "
                f"update{hint}"
            )
        # An epoch that was cut into other turns goes on from the same share of them.
        turn = position.turn * task.n_turns // position.n_turns
        position = position._replace(turn=turn, n_turns=task.n_turns)
        learned, optimizer = kind.read(saved, trainer.settings, None), saved.section(_OPTIMIZER)
        state = {name: optimizer.tensor(name, np.float32, None, None) for name in optimizer.tensors}
        with as_damage_to(self._name):
            task.put(trainer.pack(learned) | state)
        return learned.history, position

    def write(self, model: NativeFile, task: MatrixTask, position: Position) -> None:
        where = {"run": self._run, "fingerprint": self._fingerprint, "position": position._asdict()}
        whole = model.with_more({"checkpoint": where}, task.optimizer_state(), _OPTIMIZER)
        write_native(self._name, whole)
