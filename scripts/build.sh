# shellcheck shell=bash disable=SC2154 # cache and jobs come from common.sh
# Sourced by `run`: finds or provides an OpenCV, then configures and builds the project.

has_nvcc() { command -v nvcc >/dev/null; }

# The toolkit's installer does not put it on the PATH.
if ! has_nvcc && [[ -x /usr/local/cuda/bin/nvcc ]]; then PATH=/usr/local/cuda/bin:$PATH; fi

if has_nvcc && [[ ${IMGSTATS_WITH_CUDA:-ON} != OFF ]]; then
    with_cuda=ON build_dir=build
else
    with_cuda=OFF build_dir=build/cpu
fi

# Prints the folder of an OpenCVConfig.cmake with CUDA: one that CMake finds by itself, or else the cached build's.
opencv_with_cuda() {
    local probe prefix
    probe=$(mktemp -d)
    if cmake -S cmake/opencv_has_cuda -B "$probe" -G Ninja &>/dev/null; then
        cat "$probe/opencv_dir"
    else
        prefix=$(cached_opencv_prefix)
        build_opencv "$prefix"
        echo "$prefix/lib/cmake/opencv5"
    fi
    rm -rf "$probe"
}

configure() {
    local options=() opencv
    apt_install build-essential git ninja-build libgtest-dev libbenchmark-dev libstb-dev libhwy-dev doxygen
    if [[ $with_cuda == ON ]]; then
        opencv=$(opencv_with_cuda)
        options+=("-DOpenCV_DIR=$opencv")
        say "Building both modules, on the OpenCV in $opencv"
    else
        [[ -n ${OpenCV_DIR:-} ]] || apt_install libopencv-dev
        say "Building without CUDA: the CPU module alone"
    fi
    prepare_python_tests
    [[ ${CI:-} != true ]] || options+=(-DIMGSTATS_WERROR=ON)
    logged "$build_dir/configure.log" cmake -S . -B "$build_dir" -G Ninja "-DIMGSTATS_WITH_CUDA=$with_cuda" \
        -DIMGSTATS_BUILD_PERF=ON -DIMGSTATS_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$python_for_tests/bin/python" \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${options[@]}"
}

build() {
    configure
    cmake --build "$build_dir" --parallel "$jobs" --target "$1"
}
