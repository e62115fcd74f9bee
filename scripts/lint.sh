# shellcheck shell=bash disable=SC2154 # the variables come from the other scripts
# Sourced by `run`: formatters and linters, all with warnings as errors.

# Pinned, since each release formats and warns a little differently.
llvm=22
python_tools=$cache/lint

install_linters() {
    apt_install "clang-format-$llvm" "clang-tidy-$llvm" shellcheck
    python_env "$python_tools" ruff==0.17.9
}

cpp_files() { find modules samples tests perf -regextype egrep -regex '.*\.(cpp|hpp|cu|cuh)' -print0; }

format() {
    install_linters
    cpp_files | xargs -0 "clang-format-$llvm" -i
    "$python_tools/bin/ruff" format --quiet
}

lint() {
    install_linters
    configure
    say clang-format
    cpp_files | xargs -0 "clang-format-$llvm" --dry-run -Werror
    say shellcheck
    shellcheck run .ci/run scripts/*.sh tests/*.sh
    say "ruff and mypy"
    "$python_tools/bin/ruff" format --check --quiet
    "$python_tools/bin/ruff" check --quiet
    "$python_for_tests/bin/mypy"
    say clang-tidy
    "$python_tools/bin/python" scripts/clang_database.py "$build_dir" "$build_dir/tidy"
    "run-clang-tidy-$llvm" -p "$build_dir/tidy" -j "$jobs" -quiet -extra-arg=-Wno-error
}
