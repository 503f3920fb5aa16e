name: Test and deploy

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        browser: [chromium, firefox, webkit]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Install Rust
        run: |
          rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
          rustup default 1.100
      # The runner has the other two browsers and their drivers. Its conda fetches the rest.
      - name: Install WebKit
        if: matrix.browser == 'webkit'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends webkit2gtk-driver xvfb dbus-x11
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/jobscope
            target
          key: ${{ matrix.browser }}-${{ hashFiles('Cargo.lock', 'scripts/*') }}
      - run: scripts/test
        env:
          JOBSCOPE_BROWSER: ${{ matrix.browser }}
      - if: matrix.browser == 'chromium'
        uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  deploy:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
