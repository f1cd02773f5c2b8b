# The peers that the benchmarks compare with: micromamba create -p DIR -f bench/environment.yml
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu=2.13
  - numpy
  - safetensors
  - scipy
  - pandas
  - lightgbm=4.7
  - time # GNU time, for peak memory
