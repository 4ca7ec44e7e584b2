"""`gensim.models.callbacks`."""

from typing import Any

from fastvec.integrations.gensim._unsupported import missing_from

__getattr__ = missing_from("gensim.models.callbacks")


class CallbackAny2Vec:
    """Override what you need. Each method gets the model, and may change its weights."""

    def on_train_begin(self, model: Any) -> None: ...
    def on_epoch_begin(self, model: Any) -> None: ...
    def on_epoch_end(self, model: Any) -> None: ...
    def on_train_end(self, model: Any) -> None: ...
