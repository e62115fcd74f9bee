#pragma once

#include "backends.hpp"
#include "stack_reference.hpp"

//! The outputs of an order statistic, asking for those that a reference result has.
template <class Backend>
struct Collected {
    explicit Collected(reference::Results results) : expected(std::move(results))
    {
        outputs.count = count;
        if (!expected.index.empty())
            outputs.index = index;
        if (!expected.stdDev.empty())
            outputs.stdDev = stdDev;
        if (!expected.rejected.empty())
            outputs.rejected = rejected;
    }

    void expectToMatch() const
    {
        EXPECT_TRUE(sameValues(Backend::get(result), expected.result, expected.tolerance)) << "in the result";
        EXPECT_TRUE(sameValues(Backend::get(count), expected.count)) << "in the count";
        EXPECT_TRUE(expected.index.empty() || sameValues(Backend::get(index), expected.index)) << "in the index";
        EXPECT_TRUE(expected.stdDev.empty() || sameValues(Backend::get(stdDev), expected.stdDev, expected.tolerance))
            << "in the standard deviation";
        ASSERT_EQ(rejected.size(), expected.rejected.size());
        for (size_t k = 0; k < rejected.size(); ++k)
            ASSERT_TRUE(sameBits(Backend::get(rejected[k]), expected.rejected[k]))
                << "in the rejections of frame " << k;
    }

    reference::Results expected;
    Backend::Array result, count, index, stdDev;
    std::vector<typename Backend::Array> rejected;
    cv::imgstats::StackOutputs outputs;
};

//! A different choice of rule, no-data value and least count on each call.
inline cv::imgstats::StackParams randomParams(cv::RNG& random)
{
    cv::imgstats::StackParams params;
    params.rule = static_cast<cv::imgstats::QuantileRule>(random(2) == 0 ? 0 : random(3));
    params.noData = std::array{kNaN, 0.0, 2.0}[random(3)];
    params.minValid = random(4) == 0 ? 3 : 1;
    return params;
}
