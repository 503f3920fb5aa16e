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
      matrix:
        browser: [chromium, firefox]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/jobscope
            target
          key: ${{ matrix.browser }}-${{ hashFiles('Cargo.lock', 'scripts/*') }}
      # The runner has both browsers and their drivers. Its conda fetches the rest.
      - run: scripts/test
        env:
          JOBSCOPE_BROWSER: ${{ matrix.browser }}
      - if: matrix.browser == 'chromium'
        uses: actions/upload-pages-artifact@v3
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
        uses: actions/deploy-pages@v4
