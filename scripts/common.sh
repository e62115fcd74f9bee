# shellcheck shell=bash disable=SC2034 # the other scripts use these variables
# Sourced by `run`: messages, the cache folder and package installation.

cache=${IMGSTATS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/imgstats}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
python=${PYTHON:-/usr/bin/python3}

say() { printf '== %s\n' "$*" >&2; }

die() {
    printf 'run: %s\n' "$*" >&2
    exit 1
}

# logged LOG COMMAND...: keeps a noisy step off the screen unless it fails.
logged() {
    local log=$1
    shift
    mkdir -p "$(dirname "$log")"
    "$@" >>"$log" 2>&1 && return
    tail -n 40 "$log" >&2
    die "'$1' failed; its whole output is in $log"
}

apt_install() {
    local package missing=() as_root=()
    command -v dpkg-query >/dev/null || die "set-up needs Debian or Ubuntu; elsewhere use cmake as docs/building.md shows"
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    say "Installing with apt: ${missing[*]}"
    logged "$cache/apt.log" "${as_root[@]}" apt-get update
    logged "$cache/apt.log" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# python_env FOLDER REQUIREMENT...: a virtual environment that holds exactly these requirements.
python_env() {
    local folder=$1
    shift
    [[ -f $folder/requirements && $(<"$folder/requirements") == "$python $*" ]] && return
    [[ -n ${PYTHON:-} ]] || apt_install python3-venv python3-dev
    say "Installing with pip, into $folder: $*"
    logged "$cache/pip.log" "$python" -m venv --clear "$folder"
    logged "$cache/pip.log" "$folder/bin/pip" install "$@"
    echo "$python $*" >"$folder/requirements"
}
