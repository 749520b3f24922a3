# From the checkout: micromamba create -f environment.yml   (or: conda env create)
name: mnistlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - beautifulsoup4>=4.12
  - click>=8.2
  - executing>=2.1
  - ipykernel>=6.17
  - ipywidgets>=7.7
  - jinja2>=3.1
  - jupyterlab>=4.3
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - nbformat>=5.10
  - numpy>=2.0
  - pillow>=11.0
  - pooch>=1.8.2
  - python-isal>=1.7
  - pure_eval>=0.2.2
  - requests>=2.32
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # For the tests.
  - hypothesis>=6.120
  - nbval>=0.11
  - pytest>=8.3
  - pytest-xdist>=3.6
  - safetensors>=0.5
  - trustme>=1.2
  - pip
  - pip:
      - --editable .
