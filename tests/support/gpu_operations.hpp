#pragma once

// One call of each GPU function, for the tests of what all of them obey. A new function needs an entry in operations().

#include <cuda_runtime.h>

#include "backends.hpp"

using cv::cuda::GpuMat;
using cv::cuda::Stream;
using Mats = std::vector<cv::Mat>;
using GpuMats = std::vector<GpuMat>;

struct Input {
    int type;
    double highest;
};

struct Operation {
    std::string name;
    std::vector<Input> inputs;
    std::function<void(const GpuMats&, cv::OutputArray, Stream&)> call;

    Mats makeInputs(int seed) const
    {
        cv::RNG random(seed);
        Mats mats;
        for (const Input& input : inputs)
            mats.push_back(uniformMat({150, 64}, input.type, 0, input.highest, random));
        return mats;
    }

    cv::Mat resultOf(const Mats& mats) const
    {
        GpuMat dst;
        call(putAll<Gpu>(mats), dst, Stream::Null());
        return Gpu::get(dst);
    }
};

inline std::ostream& operator<<(std::ostream& out, const Operation& operation)
{
    return out << operation.name;
}

std::vector<Operation> operations();

//! An operation that has run once on a non-blocking stream.
struct Warm {
    Warm(const Operation& operation, int seed) : operation(operation), inputs(putAll<Gpu>(operation.makeInputs(seed)))
    {
        Stream::Null().waitForCompletion();
        enqueue();
        stream.waitForCompletion();
    }

    void enqueue() { operation.call(inputs, output, stream); }

    void refill(int seed)
    {
        const Mats mats = operation.makeInputs(seed);
        for (size_t i = 0; i < mats.size(); ++i)
            inputs[i].upload(mats[i], stream);
    }

    testing::AssertionResult holdsResultOf(int seed)
    {
        stream.waitForCompletion();
        return sameBits(Gpu::get(output), operation.resultOf(operation.makeInputs(seed)));
    }

    const Operation& operation;
    Stream stream{cudaStreamNonBlocking};
    GpuMats inputs;
    GpuMat output;
};
