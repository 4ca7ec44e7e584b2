"""What `import gensim` finds under `fastvec run`, and in the workers of a process that called
`install`."""

import sys

if __name__ == "gensim":
    del sys.modules[__name__]  # the import then gives what `install` puts in its place
    from fastvec.integrations.gensim import install

    install()
