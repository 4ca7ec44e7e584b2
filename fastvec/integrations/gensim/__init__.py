"""gensim 4's embedding models, under its import paths, on fastvec's engine."""

import sys

from fastvec.integrations.gensim import _preprocessing as utils
from fastvec.integrations.gensim import models
from fastvec.integrations.gensim._engine import from_gensim, to_gensim
from fastvec.integrations.gensim._install import install, install_in_worker
from fastvec.integrations.gensim._stand_in import VERSION
from fastvec.integrations.gensim._unsupported import missing_from

__all__ = ["from_gensim", "install", "models", "to_gensim", "utils"]
__version__ = VERSION
__getattr__ = missing_from("gensim")

sys.modules[f"{__name__}.utils"] = utils
install_in_worker()
