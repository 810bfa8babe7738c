#!/usr/bin/env bash
# Runs `check` and `guard --range`, and fails if either does. action.yml sets the variables.
set -euo pipefail

memvet=${INPUT_BINARY:-$RUNNER_TEMP/memvet/bin/memvet}

fail() {
    echo "::error title=memvet::$1"
    exit 3
}

is_commit() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}" >/dev/null
}

# The last commit that needs no judging.
start() {
    local default=refs/remotes/origin/$DEFAULT_BRANCH
    if is_commit "$BEFORE"; then
        echo "$BEFORE"
    elif [[ $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH" ]] && is_commit "$default"; then
        # A new branch, or a forced push. An all-zero start would judge nothing: here the
        # commits are on a ref already.
        echo "$default"
    elif [[ -z $BEFORE ]]; then
        # A scheduled or manual run brings no commits.
        echo "$AFTER"
    else
        git rev-list --first-parent --max-parents=0 "$AFTER"
    fi
}

case $INPUT_FAIL_ON in
    degraded) failing=1 ;;
    breach) failing=2 ;;
    never) failing=3 ;;
    *) fail "fail-on must be degraded, breach or never" ;;
esac
case ${INPUT_TRUST_APPROVALS:-false} in
    true) trusting=--trust-approvals ;;
    false) trusting= ;;
    *) fail "trust-approvals must be true or false" ;;
esac
shallow=$(git rev-parse --is-shallow-repository) || fail "run actions/checkout first"
[[ $shallow == false ]] || fail "the guard needs the history: give actions/checkout 'fetch-depth: 0'"
range=${INPUT_RANGE:-$(start)..$AFTER}

checked=0 guarded=0
"$memvet" check --format github ${INPUT_VAULT:+"--vault=$INPUT_VAULT"} || checked=$?
"$memvet" guard --format github "--range=$range" ${trusting:+"$trusting"} || guarded=$?
((checked >= failing)) || checked=0
exit $((checked > guarded ? checked : guarded))
