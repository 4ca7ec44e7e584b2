"""`gensim.models.callbacks`."""

from typing import Any

from fastvec.integrations.gensim._unsupported import missing_from

__getattr__ = missing_from("gensim.models.callbacks")


class CallbackAny2Vec:
    """The base of callbacks. Each method gets the model, and may change its weights.

    Example:
        >>> from fastvec.integrations.gensim.models import Word2Vec, callbacks
        >>> class Ticks(callbacks.CallbackAny2Vec):
        ...     def on_epoch_end(self, model):
        ...         print("tick")
        >>> model = Word2Vec([["cats", "purr"]] * 50, epochs=2, callbacks=[Ticks()])
        tick
        tick
    """

    def on_train_begin(self, model: Any) -> None:
        """Called before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each epoch."""

    def on_train_end(self, model: Any) -> None:
        """Called after the last epoch."""
