# The peer and the tests' references. Use: micromamba create -p DIR -f bench/environment.yml
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu
  - torchvision
  - pytorch_geometric
  - transformers
  - timm
  - safetensors
  - scikit-learn
  - libopenblas=*=openmp*
  - pyarrow
  - scipy
  - statsmodels
  - ruff
  - mypy
  - pytest
  - pandas
  - polars
  - hatchling
  - python-build
  - pip
  # conda-forge's build of the first would hold Transformers back, and its others are older.
  - pip: [sentence-transformers, accelerate, lightning, rdkit, onnx, onnxruntime]
