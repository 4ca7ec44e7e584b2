# `make docs` builds the manual into build/site. Any warning fails it.
site_name: fastvec
site_description: Word embeddings, trained fast
site_dir: build/site
use_directory_urls: false

nav:
  - Home: index.md
  - Guides:
      - Word vectors: guides/word-vectors.md
      - Topics: guides/topics.md
      - Classifying texts: guides/classifying.md
      - Filtering training data: guides/filtering.md
      - Graphs: guides/graphs.md
      - Products: guides/products.md
      - Searching documents: guides/searching.md
      - Studying change: guides/change.md
      - Speeding up gensim: guides/gensim.md
      - Large corpora: guides/large-corpora.md
  - Reference:
      - reference/text.md
      - reference/training.md
      - reference/scaling.md
      - reference/vectors.md
      - reference/pretrained.md
      - reference/serving.md
      - reference/classifiers.md
      - reference/filtering.md
      - reference/graphs.md
      - reference/products.md
      - reference/search.md
      - reference/counts.md
      - reference/language-models.md
      - reference/evaluation.md
      - reference/studies.md
      - reference/frames.md
      - reference/pictures.md
      - reference/gensim.md
      - reference/fasttext.md
      - reference/files.md
      - reference/limits.md
  - Python API: # docs/site/api.py adds its pages
      - Conventions: reference/api.md
  - Commands:
      - Conventions: reference/commands.md
      - Every command: commands.md
  - Benchmarks:
      - benchmarks.md
      - benchmarks/training.md
      - benchmarks/text.md
      - benchmarks/classifiers.md
      - benchmarks/graphs.md
      - benchmarks/search.md
      - benchmarks/studies.md
      - benchmarks/calls.md
  - Architecture: architecture.md
  - Contributing: contributing.md

validation:
  nav:
    omitted_files: warn
    not_found: warn
  links:
    absolute_links: warn
    anchors: warn
    unrecognized_links: warn

hooks:
  - docs/site/repository.py
  - docs/site/api.py
  - docs/site/commands.py
  - docs/site/search.py
exclude_docs: |
  /site/*
  !/site/style.css
extra_css: [site/style.css]

theme:
  name: material
  font: false # the reader's own, so that no page needs the network
  icon:
    logo: material/vector-line
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/]+|\.(?!\d)' # so that "most_similar" finds KeyedVectors.most_similar

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # GitHub's anchors
