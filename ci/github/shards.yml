# One run from three generators, and one verdict. The runners must be free at the same time and
# able to reach the server. Redquake's sources are expected in tools/redquake, as a submodule.
name: Load test from three machines
on: workflow_dispatch

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      start-at: ${{ steps.time.outputs.start-at }}
    steps:
      # Long enough for every runner to start, build Redquake and load its keys.
      - id: time
        run: echo "start-at=$(($(date +%s) + 300))" >>"$GITHUB_OUTPUT"

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: ./tools/redquake/ci/github
        # The verdict is the merged run's.
        continue-on-error: true
        env:
          REDQUAKE_PASSWORD: ${{ secrets.REDIS_PASSWORD }}
        with:
          artifact: shard-${{ matrix.shard }}
          arguments: |
            load/checkout.yaml
            --target=${{ vars.REDIS_URI }}
            --seed=${{ github.run_number }}
            --shard=${{ matrix.shard }}/3
            --start-at=${{ needs.plan.outputs.start-at }}

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
      - uses: ./tools/redquake/ci/github
        with:
          command: merge
          arguments: |
            shard-1
            shard-2
            shard-3
