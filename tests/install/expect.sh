# shellcheck shell=bash
# For the checks in this folder to source.

fail() {
  printf '%s\n' "$0 failed:" "$@" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] ||
    fail "expected status $1 and '$2' from: ${*:3}" "it gave status $status and: $output"
}
