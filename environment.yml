# For any system with conda: `conda env create --file environment.yml`, then `conda activate fuzzydsl`.
name: fuzzydsl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - coin-or-cbc
  - cyipopt
  - glpk
  - pip
  - pip:
      - --editable .[test]
