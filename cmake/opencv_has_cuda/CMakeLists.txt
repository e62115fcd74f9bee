# Configures only if CMake finds an OpenCV with CUDA that serves the whole project. `run` asks before building one.
cmake_minimum_required(VERSION 4.4)
project(OpenCVHasCuda LANGUAGES CXX)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs video videoio cudev)
file(WRITE ${PROJECT_BINARY_DIR}/opencv_dir "${OpenCV_DIR}")
