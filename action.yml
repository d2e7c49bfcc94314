name: statusagg conformance
description: Tests the status that a Kubernetes operator or Gateway controller writes, and publishes JUnit and a job summary.

inputs:
  config:
    description: The file that `statusagg-conformance init` writes. The other inputs override it. By default statusagg-conformance.yaml, unless suite or scenarios is given.
  suite:
    description: Built-in suites, joined by commas, such as operator or controller.
  scenarios:
    description: Files or folders with scenarios of your own, one on each line.
  set:
    description: Variables as NAME=VALUE, one on each line.
  setup:
    description: A script that installs your software, and ends when it is ready.
  crds:
    description: Files or folders with CRDs, one on each line.
  features:
    description: Gateway API features, joined by commas, beside those that the GatewayClass lists.
  selector:
    description: A label selector for the scenarios, such as test!=operator-rests-when-idle.
  strict:
    description: Whether warnings fail the step too. By default as the file says, or else false.
  provider:
    description: Where clusters come from; kind, local or existing. By default as the file says, or else kind.
  args:
    description: More arguments for `statusagg-conformance run`, one on each line.
  results:
    description: The folder for junit.xml, summary.md and what is saved of failures.
    default: statusagg-results
  artifact:
    description: The name under which that folder is uploaded. Empty for no upload.
    default: statusagg-results
  release-url:
    description: Where the release's files are. By default, the release of this action's own version.

outputs:
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.run.outputs.junit }}

runs:
  using: composite
  steps:
  - id: run
    shell: bash
    run: '"$GITHUB_ACTION_PATH/scripts/action"'
    env:
      ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
      INPUT_CONFIG: ${{ inputs.config }}
      INPUT_SUITE: ${{ inputs.suite }}
      INPUT_SCENARIOS: ${{ inputs.scenarios }}
      INPUT_SET: ${{ inputs.set }}
      INPUT_SETUP: ${{ inputs.setup }}
      INPUT_CRDS: ${{ inputs.crds }}
      INPUT_FEATURES: ${{ inputs.features }}
      INPUT_SELECTOR: ${{ inputs.selector }}
      INPUT_STRICT: ${{ inputs.strict }}
      INPUT_PROVIDER: ${{ inputs.provider }}
      INPUT_ARGS: ${{ inputs.args }}
      INPUT_RESULTS: ${{ inputs.results }}
      INPUT_RELEASE_URL: ${{ inputs.release-url }}
  - if: ${{ !cancelled() && inputs.artifact != '' }}
    uses: actions/upload-artifact@v4
    with:
      name: ${{ inputs.artifact }}
      path: ${{ inputs.results }}
      if-no-files-found: ignore
