#include <utility>

#include "opencv2/cudaimgstats/scratch.hpp"

namespace cv::cuda {
namespace {

thread_local TensorAllocator* innermost = nullptr;

} // namespace

TensorAllocator::TensorAllocator() : outer_(std::exchange(innermost, this)) {}

TensorAllocator::~TensorAllocator()
{
    innermost = outer_;
}

TensorAllocator* TensorAllocator::current()
{
    return innermost;
}

} // namespace cv::cuda
