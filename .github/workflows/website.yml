# Choose "GitHub Actions" under Settings > Pages, and then run this from the Actions tab.
name: website

on: workflow_dispatch

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm
      options: --privileged # bubblewrap makes namespaces of its own.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
      - run: apt-get update && apt-get install -y bubblewrap chromium dpkg-dev
      - run: pip install uv && uv sync --extra teach --group browser --group website
      - run: uv run --no-sync python -m tools.website
      - run: uv run --no-sync pytest -q tests -m "lite or website"
        env:
          MNISTLAB_SITE: build/website
          MNISTLAB_REQUIRE_BROWSER: "1"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/website

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.publishing.outputs.page_url }}
    steps:
      - id: publishing
        uses: actions/deploy-pages@v5
