"""What `import gensim` finds in a worker of a process that called `install`."""

import sys

from fastvec.integrations.gensim import install

if __name__ == "gensim":
    del sys.modules[__name__]  # the import then gives what `install` puts in its place
    install()
