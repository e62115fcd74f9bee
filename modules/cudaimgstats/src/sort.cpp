#include "opencv2/cudaimgstats/sort.hpp"

#include "cuda/sort.hpp"
#include "device_call.hpp"
#include "opencv2/imgstats/detail/sort_rules.hpp"

namespace cv::cuda {

namespace gpu = imgstats::gpu;

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               int flags, Stream& stream)
{
    gpu::DeviceCall call("sortByKey", stream);
    const auto keysIn = call.input(keys, "keys");
    const auto valuesIn = call.inputs(values, "values");
    checkSortByKey(call, keysIn, valuesIn, flags);
    const auto valuesOut = call.outputs(sortedValues, "sortedValues", {valuesIn.begin(), valuesIn.end()});
    const auto keysOut = call.output(sortedKeys, "sortedKeys", keysIn);
    if (!keysIn.empty()) {
        const uint32_t* order = sortKeysByRadix(call, keysIn, keysOut, flags == SORT_DESCENDING);
        for (size_t i = 0; i < valuesIn.size(); ++i)
            gather(call, valuesIn[i], order, valuesOut[i]);
    }
    call.finish();
}

void sortByKey(InputArray keys, InputArrayOfArrays values, OutputArray sortedKeys, OutputArrayOfArrays sortedValues,
               Stream& stream)
{
    sortByKey(keys, values, sortedKeys, sortedValues, SORT_ASCENDING, stream);
}

} // namespace cv::cuda
