site_name: fuzzydsl
site_description: A modelling language for fuzzy optimisation, regression and decisions
strict: true
hooks:
  - docs/hooks.py
exclude_docs: |
  *.py
  __pycache__/
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - tables
  - toc:
      permalink: true
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.snippets:
      check_paths: true
  - pymdownx.superfences
nav:
  - index.md
  - Guides:
      - tutorial.md
      - readings.md
      - objectives.md
      - decisions.md
      - kinds.md
      - workbench.md
      - migration.md
      - papers.md
  - Reference:
      - language.md
      - sets.md
      - fuzzy-numbers.md
      - functions.md
      - templates.md
      - data.md
      - command-line.md
      - python.md
      - solvers.md
      - nonlinear.md
      - pyomo.md
      - reporting.md
      - formats.md
  - Inside:
      - performance.md
      - architecture.md
