# shellcheck shell=bash disable=SC2154 # cache, jobs and with_cuda come from the other scripts
# Sourced by `run`: builds a pinned, minimal OpenCV with CUDA into the cache.

# No registry has a built OpenCV with CUDA, but this source package holds both of OpenCV's trees.
opencv_package=opencv-contrib-python-headless==5.1.0.95
opencv_sha256=5044818ec42c92175611f04c789927e6d99eab2d3fccbd413aae3f7747b5eb42
opencv_modules=core,imgproc,imgcodecs,photo,video,videoio,cudev,cudaarithm
opencv_codecs=(libopenexr-dev libpng-dev libjpeg-dev libtiff-dev libavcodec-dev libavformat-dev libswscale-dev pkg-config)

cuda_version() { nvcc --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'; }

# The compute capabilities of the cards present, such as "8.6,9.0"; nothing if there is none.
present_architectures() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$' | sort -u | paste -sd, || true
}

# An OpenCV build is tied to its CUDA version and its architectures, so both name the folder.
cached_opencv_prefix() {
    local recipe
    recipe=$(echo "$opencv_modules $(present_architectures)" | sha256sum | cut -c1-8)
    echo "$cache/opencv-${opencv_package##*==}-cuda$(cuda_version)-$recipe"
}

fetch_opencv_sources() {
    local work=$1
    # scikit-build 1.0 cannot read the package's setup.py.
    python_env "$work/venv" scikit-build==0.18.1 numpy
    say "Downloading the sources of $opencv_package"
    echo "$opencv_package --hash=sha256:$opencv_sha256" >"$work/sources.txt"
    logged "$work/log" "$work/venv/bin/pip" download --no-deps --no-build-isolation --no-binary :all: \
        -d "$work" -r "$work/sources.txt"
    tar -xf "$work"/opencv*.tar.gz -C "$work" --strip-components=1
}

toolkit_has_npp() { nvcc -E -x cu - <<<'#include <npp.h>' &>/dev/null; }

# OpenCV's core includes NPP, which toolkits assembled from wheels leave out.
fetch_npp() {
    local work=$1 folder=$2 version library wheel=nvidia-npp
    version=$(cuda_version)
    if [[ $version == 12.* ]]; then wheel=nvidia-npp-cu12; else wheel="nvidia-npp==$version.*"; fi
    say "The CUDA toolkit has no NPP: downloading $wheel"
    logged "$work/log" "$work/venv/bin/pip" install --no-deps --target "$work/npp" "$wheel"
    mkdir -p "$folder"
    mv "$work"/npp/nvidia/*/{include,lib} "$folder"
    for library in "$folder"/lib/*.so.*; do ln -s "${library##*/}" "${library%.so.*}.so"; done
}

# configure_opencv WORK NPP OPTION...: for the sources in WORK. NPP is the folder for it, if the toolkit has none.
configure_opencv() {
    local work=$1 npp=$2 architectures name options=()
    shift 2
    if [[ $with_cuda == ON ]] && ! toolkit_has_npp; then
        [[ -d $npp ]] || fetch_npp "$work" "$npp"
        options+=("-DCMAKE_"{CXX,CUDA}"_FLAGS=-isystem \"$npp/include\"" "-DCMAKE_LIBRARY_PATH=$npp/lib")
    fi
    architectures=$(present_architectures)
    if [[ -n $architectures ]]; then
        options+=("-DCUDA_ARCH_BIN=$architectures" -DCUDA_ARCH_PTX=)
    else
        options+=(-DCUDA_ARCH_BIN=9.0 -DCUDA_ARCH_PTX=7.5)
    fi
    for name in BUILD_{TESTS,PERF_TESTS,JAVA,opencv_apps} \
        WITH_{CUDNN,CUBLAS,CUFFT,NVCUVID,NVCUVENC,IPP,ITT,ADE,OPENCL,PROTOBUF,LAPACK,EIGEN} \
        WITH_{WEBP,AVIF,OPENJPEG,JASPER,GSTREAMER,1394,OBSENSOR,VA,VA_INTEL}; do
        options+=("-D$name=OFF")
    done
    logged "$work/log" cmake -S "$work/opencv" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_INSTALL_LIBDIR=lib "-DWITH_CUDA=$with_cuda" "-DENABLE_CUDA_FIRST_CLASS_LANGUAGE=$with_cuda" \
        "${options[@]}" "$@"
}

build_opencv() {
    local prefix=$1 work=$1.work
    apt_install "${opencv_codecs[@]}"
    [[ -f $prefix/complete ]] && return
    rm -rf "$prefix" "$work"
    mkdir -p "$work"
    fetch_opencv_sources "$work"

    say "Building OpenCV with CUDA into $prefix, once (up to 25 minutes on two cores)"
    # FFmpeg as a plugin lets programs start on a machine without it.
    configure_opencv "$work" "$prefix/npp" "-DCMAKE_INSTALL_PREFIX=$prefix" "-DBUILD_LIST=$opencv_modules" \
        "-DOPENCV_EXTRA_MODULES_PATH=$work/opencv_contrib/modules" -DVIDEOIO_PLUGIN_LIST=ffmpeg
    logged "$work/log" cmake --build "$work/build" --parallel "$jobs" --target install
    touch "$prefix/complete"
    rm -rf "$work"
}
