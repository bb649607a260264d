# A workflow that gates pull requests on a scenario. It expects Redquake's sources in
# tools/redquake, as a submodule; `uses: OWNER/REPOSITORY/ci/github@TAG` works as well.
name: Load test
on: pull_request

permissions:
  contents: read

jobs:
  redquake:
    runs-on: ubuntu-latest
    services:
      redis:
        image: redis:8
        ports: ["6379:6379"]
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: ./tools/redquake/ci/github
        with:
          arguments: |
            load/checkout.yaml
            --target=redis://localhost:6379
            --threshold=p99 < 20ms
