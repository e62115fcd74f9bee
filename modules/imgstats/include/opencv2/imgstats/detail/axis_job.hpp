#pragma once

// From the arguments of a call along axes to what its loops or kernels take.

#include <climits>
#include <string>
#include <vector>

#include "opencv2/imgstats/detail/stack_job.hpp"

namespace cv::imgstats::detail {

struct AxisJob {
    Columns columns;
    std::vector<int> resultSizes;
    int resultType;
    int integerType;
    //! An optional one that is not wanted is an empty vector.
    std::vector<Tensor> results, count, index;
};

inline Operand operandOf(const Checker& check, const Tensor& tensor, Axes axes, int channels)
{
    Operand operand = rowLayout(tensor.element(), channels);
    operand.base = tensor.data;
    for (int axis = tensor.dims() - 1; axis >= 0; --axis) {
        Lattice& lattice = axis >= axes.first && axis <= axes.last ? operand.along : operand.across;
        if (!lattice.enclose(tensor.sizes[axis], static_cast<int64_t>(tensor.steps[axis])))
            check.reject(tensor.name, "have gaps in fewer than 8 dimensions; clone it", describe(tensor));
    }
    return operand;
}

//! The job without its outputs. `numbered` tells whether a count or an index is wanted.
inline AxisJob planAxis(const Checker& check, const Tensor& src, const Tensor& mask, Axes axes, const Request& request,
                        bool numbered)
{
    checkRequest(check, request);
    if (src.empty())
        check.reject(src.name, "not be empty", describe(src));
    checkFrame(check, {src.element(), src.data, 0, src.name}, request);
    if (!mask.empty() && (mask.type != CV_8UC1 || mask.sizes != src.sizes))
        check.reject(mask.name, "be CV_8UC1 and have the sizes of src, " + describe(src), describe(mask));

    const Axes run(axes.first + (axes.first < 0 ? src.dims() : 0), axes.last + (axes.last < 0 ? src.dims() : 0));
    const std::string came =
        std::to_string(axes.first) + (axes.last == axes.first ? "" : " to " + std::to_string(axes.last));
    if (run.first < 0 || run.first > run.last || run.last >= src.dims())
        check.reject({"axes"}, "run upwards within the " + std::to_string(src.dims()) + " dimensions of src", came);

    const int channels = src.element().channels();
    AxisJob job{{}, src.sizes, request.resultType(src.type), CV_32SC(channels), {}, {}, {}};
    int64_t length = 1;
    int64_t count = channels;
    for (int axis = 0; axis < src.dims(); ++axis) {
        const bool reduced = axis >= run.first && axis <= run.last;
        (reduced ? length : count) *= src.sizes[axis];
        job.resultSizes[axis] = reduced ? 1 : src.sizes[axis];
    }
    if (length > (numbered ? int64_t{INT_MAX} : int64_t{UINT32_MAX}))
        check.reject({"axes"}, "hold fewer than 2^32 elements, or 2^31 for a count or an index",
                     came + " of " + describe(src));

    job.columns = columnsOf(count, static_cast<uint32_t>(length), src.element().depth(), request.params);
    job.columns.samples = operandOf(check, src, run, channels);
    if (!mask.empty())
        job.columns.masks = operandOf(check, mask, run, channels);
    return job;
}

//! `Call` is a HostCall or a DeviceCall.
template <class Call>
AxisJob describeAxis(Call& call, const Request& request, InputArray src, OutputArray dst, Axes axes, InputArray mask,
                     const StackOutputs& outputs)
{
    checkOutputsExist(call, request, outputs);
    const Tensor samples = call.tensorInput(src, "src");
    AxisJob job = planAxis(call, samples, call.tensorInput(mask, "mask"), axes, request,
                           outputs.count.needed() || outputs.index.needed());

    if (request.intoVector)
        call.resizeOutputs(dst, "dst", request.resultCount());
    for (int i = 0; i < static_cast<int>(request.resultCount()); ++i)
        job.results.push_back(
            call.tensorOutput(dst, {"dst", request.intoVector ? i : -1}, job.resultSizes, job.resultType));
    if (outputs.count.needed())
        job.count = {call.tensorOutput(outputs.count, {"outputs.count"}, job.resultSizes, job.integerType)};
    if (outputs.index.needed())
        job.index = {call.tensorOutput(outputs.index, {"outputs.index"}, job.resultSizes, job.integerType)};
    return job;
}

} // namespace cv::imgstats::detail
