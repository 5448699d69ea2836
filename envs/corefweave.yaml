# corefweave.post-deploy.sh installs the checkout, and with it the rest.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
