#pragma once

#include <vector>

#include "workspace.hpp"

namespace cv::imgstats::gpu {

//! Copies that do not depend on each other. Submitted together, they leave no gaps on the bus between them.
class Transfers {
public:
#if CUDART_VERSION >= 13000
    //! A shorter copy loses over a tenth to its fixed cost.
    static constexpr size_t kShortestEfficient = 128 << 10;
#else
    static constexpr size_t kShortestEfficient = 2 << 20;
#endif

    explicit Transfers(const Workspace& workspace) : workspace_(workspace) {}

    void add(const Plane& from, const Plane& to)
    {
        if (CUDART_VERSION < 13000 || !from.isContinuous() || !to.isContinuous())
            return workspace_.copy(from, to);
        sources_.push_back(from.data);
        destinations_.push_back(to.data);
        sizes_.push_back(from.rowBytes() * from.rows);
    }

    void flush()
    {
#if CUDART_VERSION >= 13000
        cudaMemcpyAttributes attributes{};
        attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
        size_t firstCopy = 0;
        if (!sizes_.empty())
            CV_CUDEV_SAFE_CALL(cudaMemcpyBatchAsync(destinations_.data(), sources_.data(), sizes_.data(), sizes_.size(),
                                                    &attributes, &firstCopy, 1, workspace_.stream()));
#endif
        sources_.clear();
        destinations_.clear();
        sizes_.clear();
    }

private:
    const Workspace& workspace_;
    std::vector<const void*> sources_;
    std::vector<void*> destinations_;
    std::vector<size_t> sizes_;
};

} // namespace cv::imgstats::gpu
