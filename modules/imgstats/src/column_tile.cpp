#include "column_tile.hpp"

namespace cv::imgstats::detail {
namespace {

//! Calls `visit(address, done, length)` for each stretch of the output that has no gap.
template <class T, class Visit>
void forEachStretch(const Sink& sink, int64_t first, int count, const Visit& visit)
{
    for (int done = 0; done < count;) {
        const uint64_t width = sink.columnsPerRow.value();
        const auto length =
            static_cast<int>(std::min<uint64_t>(count - done, sink.step == 0 ? count : width - (first + done) % width));
        visit(&sink.at<T>(first + done), done, length);
        done += length;
    }
}

} // namespace

void putAll(const Sink& sink, int64_t first, int count, const double* values)
{
    if (!sink.given())
        return;
    AllDepths::dispatch(sink.depth, [&]<class T>(Tag<T>) {
        forEachStretch<T>(sink, first, count, [&](T* to, int done, int length) {
            vectorised([to, from = values + done, length] {
                IMGSTATS_EACH_LANE
                for (int i = 0; i < length; ++i)
                    to[i] = narrow<T>(from[i]);
            });
        });
    });
}

void putAllIntegers(const Sink& sink, int64_t first, int count, const uint32_t* values)
{
    if (sink.given())
        forEachStretch<uint32_t>(sink, first, count,
                                 [&](uint32_t* to, int done, int length) { std::copy_n(values + done, length, to); });
}

} // namespace cv::imgstats::detail
