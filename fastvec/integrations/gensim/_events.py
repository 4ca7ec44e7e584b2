"""The log that gensim's objects keep of what was done to them."""

import logging
from datetime import datetime
from typing import Any

logger = logging.getLogger(__name__)


class Events:
    def add_lifecycle_event(
        self, event_name: str, log_level: int = logging.INFO, **event: Any
    ) -> None:
        """Add to `lifecycle_events`, unless that was set to None."""
        event |= {"event": event_name, "datetime": datetime.now().isoformat()}
        if log_level:
            logger.log(log_level, "%s: %s", type(self).__name__, event)
        if (events := vars(self).setdefault("lifecycle_events", [])) is not None:
            events.append(event)
