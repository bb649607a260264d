name: Redquake
description: Run a Redquake scenario, publish its reports, and fail the job on its verdict.

inputs:
  command:
    description: run, compare, capacity or merge.
    default: run
  arguments:
    description: The scenario and flags, one argument on each line, with no quoting.
    default: tour
  out:
    description: The directory to write, which must not hold an earlier run.
    default: redquake-run
  artifact:
    description: The name under which to upload that directory. Empty for no upload.
    default: redquake-run
  allow-inconclusive:
    description: Whether an inconclusive verdict leaves the job green.
    default: "false"
  redquake:
    description: The path of an installed bin/redquake. Empty to build the action's own version.
    default: ""

outputs:
  verdict:
    description: pass, failed, incorrect, inconclusive or error; empty after bad usage.
    value: ${{ steps.run.outputs.verdict }}
  exit-code:
    description: Redquake's exit status.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - if: inputs.redquake == ''
      uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: "25"

    # Inputs reach the scripts through the environment, so none of them is read as shell code.
    - id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        OUT: ${{ inputs.out }}
        REDQUAKE: ${{ inputs.redquake }}
      run: |
        arguments=()
        while read -r line; do
          line=${line%$'\r'}
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<<"$ARGUMENTS"
        code=0
        "${REDQUAKE:-$GITHUB_ACTION_PATH/../../redquake}" "$COMMAND" "${arguments[@]}" --out "$OUT" || code=$?
        verdicts=(pass failed "" incorrect inconclusive error)
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        echo "verdict=${verdicts[code]-error}" >>"$GITHUB_OUTPUT"
        if [ "$code" != 2 ] && [ -f "$OUT/summary.md" ]; then
          cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
        fi

    - if: inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}

    - shell: bash
      env:
        CODE: ${{ steps.run.outputs.exit-code }}
        ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
      run: |
        if [ "$CODE" = 4 ] && [ "$ALLOW_INCONCLUSIVE" = true ]; then
          echo "::warning::Redquake's verdict is inconclusive; the job's summary says why."
        else
          exit "$CODE"
        fi
