name: memvet
description: Check an AI agent's markdown memory, and refuse commits that lose any of it

inputs:
  vault:
    description: The folder to check. The guard judges every vault in the repository
    default: ""
  fail-on:
    description: The mildest verdict of `check` that fails the step, `degraded` or `breach`; or `never`
    default: degraded
  range:
    description: The commits to guard, as A..B; by default those of the push or pull request
    default: ""
  trust-approvals:
    description: "`true` lets a loss pass if its commit says that a person approved it. Anyone who can push can say so"
    default: "false"
  binary:
    description: A memvet to run; by default it is built from this action's own commit
    default: ""

runs:
  using: composite
  steps:
    - name: Build memvet
      if: inputs.binary == ''
      shell: bash
      # Away from the caller's checkout, whose Rust and Cargo settings would apply.
      working-directory: ${{ github.action_path }}/../../..
      run: cargo install --locked --path . --root "$RUNNER_TEMP/memvet"
    - name: Check and guard memory
      shell: bash
      env:
        INPUT_VAULT: ${{ inputs.vault }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_RANGE: ${{ inputs.range }}
        INPUT_TRUST_APPROVALS: ${{ inputs.trust-approvals }}
        INPUT_BINARY: ${{ inputs.binary }}
        BEFORE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        AFTER: ${{ github.event.pull_request.head.sha || github.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
