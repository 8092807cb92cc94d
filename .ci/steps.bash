# Runs the steps of a check. Source it after build-aux/common.bash. A step NAME is a function
# check_NAME, which stops at its first failure.

# The steps that run_steps starts and does not wait for. They have the lowest priority, so they take
# only the time that the steps after them leave idle. Their output is printed at the end.
background_steps=()

# choose_steps ARGUMENT...: narrows the array `steps` to those that the arguments name, if any.
choose_steps() {
    local step
    for step; do
        if [[ " ${steps[*]} " != *" $step "* ]]; then
            fail "There is no step '$step'. The steps are: ${steps[*]}."
        fi
    done
    if (($# > 0)); then
        steps=("$@")
    fi
}

skipped_status=77

# skip_step REASON: ends a step that has nothing to check. The summary calls it skipped, not ok.
skip_step() {
    echo "Skipped. $1"
    exit "$skipped_status"
}

# run_step NAME SUMMARY_FILE
run_step() {
    local started=$SECONDS outcome=ok status
    echo "=== $1 ==="
    # As the condition of an `if` or beside `||`, a step would not stop at its first failure.
    set +e
    (
        set -e
        "check_$1"
    )
    status=$?
    set -e
    if ((status == skipped_status)); then
        outcome=skipped
    elif ((status != 0)); then
        outcome=FAILED
    fi
    printf '%-12s %-7s %4d s\n' "$1" "$outcome" $((SECONDS - started)) >>"$2"
}

# Runs all of `steps`, even after one has failed, and ends with the outcome and duration of each.
run_steps() {
    local logs step passed
    logs=$(mktemp -d)
    for step in "${steps[@]}"; do
        if [[ " ${background_steps[*]} " == *" $step "* ]]; then
            (
                renice -n 19 -p "$BASHPID" >/dev/null
                run_step "$step" "$logs/summary"
            ) >>"$logs/background" 2>&1 &
        else
            run_step "$step" "$logs/summary"
        fi
    done
    wait
    if [[ -e $logs/background ]]; then
        cat "$logs/background"
    fi
    echo "=== summary ==="
    cat "$logs/summary"
    printf '%-20s %4d s\n' total "$SECONDS"
    passed=$(grep -cE ' (ok|skipped) ' "$logs/summary" || true)
    rm -r "$logs"
    ((passed == ${#steps[@]}))
}
