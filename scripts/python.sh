# shellcheck shell=bash disable=SC2154 # the variables come from the other scripts
# Sourced by `run`: the wheel, and what testing the bindings needs.

nanobind=nanobind==3.1.0
python_for_tests=$cache/python

# OpenCV makes type stubs only if it has features.
wheel_modules=core,imgproc,imgcodecs,photo,video,features,flann,python3,imgstats,cudev,cudaimgstats

# The bindings are built into a copy of PyPI's cv2, which spares the tests a second OpenCV build.
prepare_python_tests() {
    python_env "$python_for_tests" "$nanobind" numpy pytest scipy astropy 'dask[array,distributed]' mypy==2.5.0 \
        bottleneck types-setuptools
    [[ -f $build_dir/python/cv2/__init__.py ]] ||
        logged "$cache/pip.log" "$python_for_tests/bin/pip" install --no-deps --upgrade --target "$build_dir/python" \
            "opencv-python-headless==${opencv_package##*==}"
}

test_python() {
    PYTHONPATH=$PWD/$build_dir/python "$python_for_tests/bin/python" -m pytest --quiet
}

build_wheel() {
    local work=$PWD/$build_dir/wheel tools headers libraries
    tools=$work/tools/bin
    apt_install build-essential ninja-build "${opencv_codecs[@]}"
    python_env "$work/tools" "$nanobind" numpy build auditwheel patchelf
    [[ -d $work/opencv_contrib ]] || fetch_opencv_sources "$work"

    say "Building OpenCV, these modules and their bindings in $work (up to 25 minutes on two cores, at first)"
    headers=$("$tools/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [[ -f $headers/Python.h ]] || die "$python has no headers in $headers: install its development package"
    # OpenCV remembers the last interpreter unless told to forget it, and wants a library that it never links.
    configure_opencv "$work" "$work/toolkit" '-UPYTHON*' -DPYTHON3_LIBRARY=unused \
        "-DCMAKE_INSTALL_PREFIX=$work/installed" "-DBUILD_LIST=$wheel_modules" \
        "-DOPENCV_EXTRA_MODULES_PATH=$work/opencv_contrib/modules;$PWD/modules" \
        "-DPYTHON3_EXECUTABLE=$tools/python" "-DPYTHON_DEFAULT_EXECUTABLE=$tools/python" \
        "-DPYTHON3_INCLUDE_DIR=$headers" -DOPENCV_PYTHON_INSTALL_PATH=python
    rm -rf "$work/installed" "$work/unrepaired"
    logged "$work/log" cmake --build "$work/build" --parallel "$jobs" --target install/strip

    cp modules/imgstats/misc/python/package/{pyproject.toml,setup.py} "$work/installed/python"
    cp LICENSE "$work/LICENSE-3RD-PARTY.txt" "$work/installed/python"
    logged "$work/log" "$tools/python" -m build --wheel --outdir "$work/unrepaired" "$work/installed/python"
    libraries=$work/installed/lib:$work/toolkit/lib
    # GCC 16's library would earn a manylinux tag of a newer glibc than this machine may have, which pip then refuses.
    logged "$work/log" env "PATH=$tools:$PATH" "LD_LIBRARY_PATH=$libraries" \
        auditwheel repair --no-update-tags --wheel-dir "$build_dir/dist" "$work"/unrepaired/*.whl
    say "The wheel is in $build_dir/dist"
}
