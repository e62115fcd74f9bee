#include "output.hpp"

namespace cv::imgstats::python {

Output::Output(const Library& library, int device, const Form& form, std::optional<Array> given)
    : library_(library), device_(device), form_(form), array_(std::move(given))
{}

Header Output::provide(const Header& wanted) const
{
    const nb::gil_scoped_acquire lock;
    const int channels = CV_MAT_CN(wanted.type);
    const bool isGpuMat = array_ && array_->channels > 0;
    const DataType type = form_.type.value_or(dataTypeOf(CV_MAT_DEPTH(wanted.type)));
    Sizes shape(wanted.sizes.begin(), wanted.sizes.end());
    if (channels > 1 && !isGpuMat)
        shape.append(channels);
    if (!isGpuMat)
        shape = form_.isFlat ? Sizes{productOf(shape)} : form_.shape.value_or(shape);

    if (!array_)
        array_ = library_.create(shape, type, device_, wanted);
    else if (array_->shape != shape || array_->type != type || (isGpuMat && array_->channels != channels))
        throw nb::value_error(format("dst must be %s %s%s, but is %s %s", describe(shape).c_str(), nameOf(type).c_str(),
                                     isGpuMat ? format(" of %d channels", channels).c_str() : "",
                                     describe(array_->shape).c_str(), nameOf(array_->type).c_str())
                                  .c_str());
    const std::optional<Header> header = array_->fit(wanted);
    if (!header)
        throw nb::value_error("dst must have its elements side by side along each row, and its rows in order");
    provided_ = true;
    return *header;
}

void Output::rethrowFailure() const
{
    if (failure_)
        std::rethrow_exception(failure_);
}

nb::object Output::result(const Header& header) const
{
    if (!provided_)
        provide(header);
    return array_->object;
}

UMatData* Output::allocate(int dims, const int* sizes, int type, void* /*data*/, size_t* steps, AccessFlag /*flags*/,
                           UMatUsageFlags /*usage*/) const
{
    try {
        const Header header = provide({{sizes, sizes + dims}, type, {}});
        std::ranges::copy(header.steps, steps);
        memory_.data = memory_.origdata = header.data;
    } catch (...) {
        // Mat::create would swallow an exception and go on with memory of its own, but it does stop at a wrong step.
        failure_ = std::current_exception();
        steps[dims - 1] = 0;
    }
    return &memory_;
}

bool Output::allocate(UMatData* data, AccessFlag /*flags*/, UMatUsageFlags /*usage*/) const
{
    return data != nullptr;
}

void Output::deallocate(UMatData* /*data*/) const {}

bool Output::allocate(cuda::GpuMat* mat, int rows, int cols, size_t /*elementBytes*/)
{
    const Header header = provide({{rows, cols}, mat->type(), {}});
    mat->data = header.data;
    mat->step = header.steps[0];
    return true;
}

void Output::free(cuda::GpuMat* /*mat*/) {}

std::vector<cuda::GpuMatND>& Outputs::tensors()
{
    tensors_.resize(outputs_.size());
    return tensors_;
}

const Output* Outputs::ownerOf(const cuda::GpuMatND& tensor) const
{
    for (size_t i = 0; i < tensors_.size(); ++i)
        if (&tensors_[i] == &tensor)
            return outputs_[i].get();
    return nullptr;
}

void Outputs::rethrowFailure() const
{
    for (const auto& output : outputs_)
        output->rethrowFailure();
}

nb::object Outputs::result(size_t index) const
{
    const auto headerOf = [](const auto& mat) { return Header{{mat.rows, mat.cols}, mat.type(), {}}; };
    return outputs_[index]->result(onHost_ ? headerOf(mats_[index]) : headerOf(gpuMats_[index]));
}

nb::list Outputs::results() const
{
    nb::list list;
    for (size_t i = 0; i < outputs_.size(); ++i)
        list.append(result(i));
    return list;
}

} // namespace cv::imgstats::python
