#!/usr/bin/env bash
# consume.sh package|git BUILD_DIR OPENCV_DIR: builds and runs tests/consumer in an empty folder.
set -euo pipefail
route=$1 build=$2 opencv=$3
source=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/tests/consumer" .

if [[ $route == package ]]; then
    cpack --config "$build/CPackConfig.cmake" -B archive
    mkdir prefix
    tar -xf archive/*.tar.gz -C prefix --strip-components=1
    if nm -DC --defined-only prefix/lib*/*.so | grep -E ' [A-Za-z] ([a-z]+ )?(std|cub|cv::imgstats::(detail|gpu))::'; then
        echo "These symbols are exported but not public" >&2
        exit 1
    fi
    options=("-DCMAKE_PREFIX_PATH=$work/prefix")
else
    # A repository of the working tree, which need not be committed. The GPU module would take minutes to build again.
    mkdir upstream
    cp -r "$source"/{CMakeLists.txt,LICENSE,cmake,modules} upstream
    git init -q -b main upstream
    git -C upstream add .
    git -C upstream -c user.name=test -c user.email=test@example.invalid commit -qm "Working tree"
    options=("-DIMGSTATS_URL=file://$work/upstream" -DIMGSTATS_WITH_CUDA=OFF)
fi
cmake -S consumer -B build "-DOpenCV_DIR=$opencv" "${options[@]}"
cmake --build build --parallel 2
build/consumer
