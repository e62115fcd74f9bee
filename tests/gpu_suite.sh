#!/usr/bin/env bash
# Usage: gpu_suite.sh TEST_BINARY [SANITIZER_TOOL...]
# Runs the GPU half of the tests, plainly or once under each compute-sanitizer tool. Fails if there is no GPU.
set -euo pipefail
binary=$1
shift
export IMGSTATS_REQUIRE_GPU=1

if [[ $("$binary" --gtest_list_tests --gtest_filter='*Gpu*') != *Gpu* ]]; then
    echo "$binary was built without CUDA, so it has no GPU tests" >&2
    exit 1
fi
(($#)) || exec "$binary" --gtest_brief=1 --gtest_filter='*Gpu*'

# The tools serialise launches and slow kernels a hundredfold, which rules out tests of asynchrony and of huge arrays.
# Failing to allocate is an API error to them, and racecheck stalls when many threads launch.
export IMGSTATS_CASES=${IMGSTATS_CASES:-200} IMGSTATS_THREADS=1
for tool in "$@"; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 \
        "$binary" --gtest_brief=1 --gtest_filter='*Gpu*:-*Huge*:*Concurrent*:*OutOfMemory*'
done
