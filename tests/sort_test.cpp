#include <algorithm>
#include <array>
#include <numeric>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/reference.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(SortByKey);

template <class Backend>
using Arrays = std::vector<typename Backend::Array>;

template <class Backend>
std::vector<double> orderOf(const cv::Mat& keys, int flags = cv::SORT_ASCENDING)
{
    cv::Mat_<int> positions(keys.size());
    std::ranges::iota(positions, 0);
    typename Backend::Array sortedKeys;
    Arrays<Backend> sorted;
    Backend::sortByKey(Backend::put(keys), putAll<Backend>({positions}), sortedKeys, sorted, flags);
    return samplesOf(Backend::get(sorted.at(0)));
}

using Order = std::vector<double>;

TYPED_TEST(SortByKey, PutsNaNLastInBothDirections)
{
    EXPECT_EQ(orderOf<TypeParam>(row({0.77, 0, kNaN, 0.5, 0.85})), (Order{1, 3, 0, 4, 2}));
    EXPECT_EQ(orderOf<TypeParam>(row({-kNaN, 1, kNaN, -kInf})), (Order{3, 1, 0, 2}));
    EXPECT_EQ(orderOf<TypeParam>(row({-kNaN, 1, kNaN, -kInf}), cv::SORT_DESCENDING), (Order{1, 3, 0, 2}));
}

TYPED_TEST(SortByKey, IsStableInBothDirections)
{
    EXPECT_EQ(orderOf<TypeParam>(row({1, 2, 3, 3, 2, 1})), (Order{0, 5, 1, 4, 2, 3}));
    EXPECT_EQ(orderOf<TypeParam>(row({1, 2, 3, 3, 2, 1}), cv::SORT_DESCENDING), (Order{2, 3, 1, 4, 0, 5}));
    EXPECT_EQ(orderOf<TypeParam>(row({0.0, -0.0, 0.0})), (Order{0, 1, 2}));
}

TYPED_TEST(SortByKey, SortsKeysAlone)
{
    typename TypeParam::Array sorted;
    TypeParam::sortByKey(TypeParam::put(row({0, 1, -1}, CV_32S)), cv::noArray(), sorted, cv::noArray());
    EXPECT_TRUE(sameBits(TypeParam::get(sorted), row({-1, 0, 1}, CV_32S)));
}

#if CV_VERSION_MAJOR >= 5
template <class Backend, class Key>
void expectStableOrder(int depth, int count, cv::RNG& random)
{
    // Repeats, and neighbours that a double could not tell apart.
    std::vector<Key> keys(count);
    for (Key& key : keys)
        key = static_cast<Key>(uint64_t{random(64)} << (8 * sizeof(Key) - 6) | random(4));
    const cv::Mat src(1, count, depth, keys.data());
    for (const int flags : {cv::SORT_ASCENDING, cv::SORT_DESCENDING}) {
        Order expected(count);
        std::ranges::iota(expected, 0);
        std::ranges::stable_sort(expected, [&](size_t a, size_t b) {
            return flags == cv::SORT_DESCENDING ? keys[b] < keys[a] : keys[a] < keys[b];
        });
        EXPECT_EQ(orderOf<Backend>(src, flags), expected) << depth << " " << count;

        cv::imgstats::TopKParams params;
        params.smallest = flags == cv::SORT_ASCENDING;
        typename Backend::Array best;
        Backend::topK(Backend::put(src), cv::noArray(), best, 5, params);
        EXPECT_EQ(samplesOf(Backend::get(best)), Order(expected.begin(), expected.begin() + 5))
            << depth << " " << count;
    }
}

TYPED_TEST(SortByKey, TakesTheIntegersOfOpenCv5)
{
    cv::RNG random(9);
    for (const int count : {100, 200'000}) {
        expectStableOrder<TypeParam, uint32_t>(CV_32U, count, random);
        expectStableOrder<TypeParam, int64_t>(CV_64S, count, random);
        expectStableOrder<TypeParam, uint64_t>(CV_64U, count, random);
    }
}
#endif

TYPED_TEST(SortByKey, GivesEmptyOutputsForNoKeys)
{
    auto sortedKeys = TypeParam::put(row({1}));
    auto sorted = putAll<TypeParam>({row({1}), row({2})});
    TypeParam::sortByKey(typename TypeParam::Array(), Arrays<TypeParam>(1), sortedKeys, sorted);
    EXPECT_TRUE(sortedKeys.empty());
    ASSERT_EQ(sorted.size(), 1);
    EXPECT_TRUE(sorted[0].empty());
}

TYPED_TEST(SortByKey, MatchesTheReferenceOnAnRoi)
{
    cv::RNG random(1);
    for (const int depth : kAllDepths) {
        for (const cv::Size size : {cv::Size(1, 1), {17, 8}, {131, 67}}) {
            const int flags = random(2) == 0 ? cv::SORT_ASCENDING : cv::SORT_DESCENDING;
            const cv::Mat keys =
                randomMat(size, depth, size.width == 17 ? kAllFills[random(2)] : Fill::kAwkward, random);
            const auto reordered = [&](const cv::Mat& array) {
                return reference::reorderByKey(keys, array, flags != 0);
            };

            std::vector<cv::Mat> values;
            std::vector<Guarded<TypeParam>> outputs;
            Arrays<TypeParam> inputRois;
            Arrays<TypeParam> outputRois;
            for (const int type :
                 {CV_8UC3, CV_16SC1, CV_32FC1, CV_32SC2, CV_64FC2, CV_8UC(size.width < 20 ? 127 : 5)}) {
                values.push_back(
                    randomMat(type == CV_32FC1 ? cv::Size(1, size.area()) : size, type, Fill::kAwkward, random));
                inputRois.push_back(Guarded<TypeParam>(values.back(), 1).roi);
                outputRois.push_back(outputs.emplace_back(values.back().size(), type, 2).roi);
            }
            Guarded<TypeParam> sortedKeys(size, depth, 3);
            TypeParam::sortByKey(Guarded<TypeParam>(keys, 1).roi, inputRois, sortedKeys.roi, outputRois, flags);

            EXPECT_TRUE(sameBits(sortedKeys.content(), reordered(keys))) << depth << size;
            for (size_t i = 0; i < values.size(); ++i)
                EXPECT_TRUE(sameBits(outputs[i].content(), reordered(values[i]))) << depth << size << i;
        }
    }
}

TYPED_TEST(SortByKey, MovesRecordsWiderThanABlock)
{
    cv::RNG random(2);
    const cv::Mat keys = randomMat({50, 1}, CV_32F, Fill::kOrdinary, random);
    const cv::Mat records = randomMat({50, 1}, CV_8UC(CV_CN_MAX - 1), Fill::kOrdinary, random);
    typename TypeParam::Array sortedKeys;
    Arrays<TypeParam> sorted;
    TypeParam::sortByKey(TypeParam::put(keys), putAll<TypeParam>({records}), sortedKeys, sorted);
    EXPECT_TRUE(sameBits(TypeParam::get(sorted.at(0)), reference::reorderByKey(keys, records, false)));
}

TYPED_TEST(SortByKey, WorksInPlace)
{
    cv::RNG random(3);
    const cv::Mat keys = randomMat({500, 301}, CV_32F, Fill::kAwkward, random);
    const cv::Mat colours = randomMat(keys.size(), CV_8UC3, Fill::kOrdinary, random);
    auto keysInPlace = TypeParam::put(keys);
    auto values = putAll<TypeParam>({colours});
    const auto sharedHeader = values[0];
    TypeParam::sortByKey(keysInPlace, values, keysInPlace, values);
    EXPECT_TRUE(sameBits(TypeParam::get(keysInPlace), reference::reorderByKey(keys, keys, false)));
    EXPECT_TRUE(sameBits(TypeParam::get(sharedHeader), reference::reorderByKey(keys, colours, false)));
}

TYPED_TEST(SortByKey, CarriesWordsAlongWithLongKeys)
{
    cv::RNG random(4);
    for (const int depth : {CV_8S, CV_16F, CV_32F, CV_64F}) {
        for (const int count : {6144, 6145, 30'000, 300'000}) {
            const cv::Mat keys = randomMat({count, 1}, depth, kAllFills[random(3)], random);
            const std::vector values{randomMat({1, count}, CV_32FC3, Fill::kAwkward, random),
                                     randomMat(keys.size(), CV_32S, Fill::kOrdinary, random)};
            Arrays<TypeParam> sorted;
            TypeParam::sortByKey(TypeParam::put(keys), putAll<TypeParam>(values), cv::noArray(), sorted,
                                 cv::SORT_DESCENDING);
            for (size_t i = 0; i < values.size(); ++i)
                ASSERT_TRUE(sameBits(TypeParam::get(sorted.at(i)), reference::reorderByKey(keys, values[i], true)))
                    << depth << " " << count;
        }
    }
}

TYPED_TEST(SortByKey, MovesTheRowsOrColumnsOfAMatrix)
{
    const auto keys = TypeParam::put(row({3, 1, 2}));
    const cv::Mat tall = row({1, 2, 3, 4, 5, 6}, CV_8U).reshape(1, 3);
    const cv::Mat square = row({1, 2, 3, 4, 5, 6, 7, 8, 9}).reshape(1, 3);
    Arrays<TypeParam> sorted;
    TypeParam::sortByKey(keys, putAll<TypeParam>({tall, tall.t()}), cv::noArray(), sorted);
    EXPECT_EQ(samplesOf(TypeParam::get(sorted[0])), (Order{3, 4, 5, 6, 1, 2}));
    EXPECT_EQ(samplesOf(TypeParam::get(sorted[1])), (Order{3, 5, 1, 4, 6, 2}));

    const auto squares = putAll<TypeParam>({square, square});
    EXPECT_TRUE(
        refuses([&] { TypeParam::sortByKey(keys, squares, cv::noArray(), sorted); }, {"values[0]", "params.records"}));
    cv::imgstats::SortParams params;
    params.records = {cv::imgstats::RECORDS_ROWS, cv::imgstats::RECORDS_COLUMNS};
    TypeParam::sortByKey(keys, squares, cv::noArray(), sorted, params);
    EXPECT_EQ(samplesOf(TypeParam::get(sorted[0])), (Order{4, 5, 6, 7, 8, 9, 1, 2, 3}));
    EXPECT_EQ(samplesOf(TypeParam::get(sorted[1])), (Order{2, 3, 1, 5, 6, 4, 8, 9, 7}));
}

TYPED_TEST(SortByKey, TakesStdVectors)
{
    std::vector<float> scores{0.5F, 0.9F, 0.1F};
    std::vector<std::vector<cv::Point>> corners{{{1, 2}, {3, 4}, {5, 6}}};
    TypeParam::sortByKey(scores, corners, scores, corners, cv::SORT_DESCENDING);
    EXPECT_EQ(scores, (std::vector{0.9F, 0.5F, 0.1F}));
    EXPECT_EQ(corners.at(0), (std::vector<cv::Point>{{3, 4}, {1, 2}, {5, 6}}));
}

SUITE_ON_BOTH_BACKENDS(Sort);

//! Also checks that sort gives the keys at those indices.
template <class Backend>
testing::AssertionResult sortsAsTheReference(const cv::Mat& src, int flags)
{
    const Guarded<Backend> roi(src, 1);
    Guarded<Backend> sorted(src.size(), src.type(), 2);
    Guarded<Backend> indices(src.size(), CV_32S, 3);
    Backend::sort(roi.roi, sorted.roi, flags);
    Backend::sortIdx(roi.roi, indices.roi, flags);
    const auto asRows = [&](const cv::Mat& array) -> cv::Mat {
        return (flags & cv::SORT_EVERY_COLUMN) != 0 ? array.t()
                                                    : array.reshape(1, (flags & cv::imgstats::SORT_WHOLE) != 0 ? 1 : 0);
    };
    const bool descending = (flags & cv::SORT_DESCENDING) != 0;
    const cv::Mat keys = asRows(src);
    cv::Mat expectedKeys;
    cv::Mat expectedIndices;
    for (int y = 0; y < keys.rows; ++y) {
        expectedKeys.push_back(reference::reorderByKey(keys.row(y), keys.row(y), descending));
        expectedIndices.push_back(cv::Mat(reference::sortingOrder(keys.row(y), descending), true).reshape(1, 1));
    }
    const auto ofIndices = sameBits(asRows(indices.content()), expectedIndices);
    return ofIndices ? sameBits(asRows(sorted.content()), expectedKeys) : ofIndices;
}

TYPED_TEST(Sort, MatchesTheReferenceAlongEachExtent)
{
    cv::RNG random(5);
    for (const int depth : kAllDepths) {
        for (const int length : {1, 2, 8, 9, 31, 32, 63, 64, 255, 256, 1000, 4097, 20'000}) {
            for (const int extent :
                 std::array<int, 3>{cv::SORT_EVERY_ROW, cv::SORT_EVERY_COLUMN, cv::imgstats::SORT_WHOLE}) {
                const int lines = random.uniform(1, 3 + 20'000 / length);
                const cv::Size size =
                    extent == cv::SORT_EVERY_COLUMN ? cv::Size(lines, length) : cv::Size(length, lines);
                const int flags = extent | (random(2) == 0 ? cv::SORT_DESCENDING : cv::SORT_ASCENDING);
                ASSERT_TRUE(sortsAsTheReference<TypeParam>(randomMat(size, depth, kAllFills[random(3)], random), flags))
                    << depth << size << flags;
            }
        }
    }
}

TYPED_TEST(Sort, MatchesTheReferenceOnRealKeys)
{
    const cv::Mat radiance = decode(shippedPath("sunrise.hdr")).rowRange(200, 260).reshape(1);
    const cv::Mat intensities = decode(shippedPath("astronaut.png")).rowRange(300, 400).reshape(1);
    cv::Mat rising;
    cv::sort(radiance.clone().reshape(1, 2), rising, cv::SORT_EVERY_ROW);
    for (const cv::Mat& keys : {radiance, intensities, converted(intensities, CV_32F), rising})
        for (const int flags : std::array<int, 3>{cv::SORT_EVERY_ROW, cv::SORT_DESCENDING, cv::imgstats::SORT_WHOLE})
            EXPECT_TRUE(sortsAsTheReference<TypeParam>(keys, flags));
}

TYPED_TEST(Sort, TakesKeysAsUnsignedInPlaceOrNotAtAll)
{
    auto keys = TypeParam::put(row({-1, 0, INT_MIN, 1}, CV_32S));
    TypeParam::sort(keys, keys, cv::imgstats::SORT_UNSIGNED);
    EXPECT_TRUE(sameBits(TypeParam::get(keys), row({0, 1, INT_MIN, -1}, CV_32S)));
    EXPECT_TRUE(refuses([&] { TypeParam::sort(TypeParam::put(row({1})), keys, cv::imgstats::SORT_UNSIGNED); },
                        {"src", "CV_32S"}));
    EXPECT_TRUE(refuses([&] { TypeParam::sort(keys, keys, 3); }, {"flags"}));
    EXPECT_TRUE(refuses([&] { TypeParam::topK(keys, keys, cv::noArray(), 0); }, {"k must"}));
    EXPECT_TRUE(refuses([&] { TypeParam::gather(keys, TypeParam::put(row({1})), keys, cv::imgstats::RECORDS_ROWS); },
                        {"indices", "CV_32SC1"}));
    TypeParam::sortIdx(typename TypeParam::Array(), keys, cv::SORT_EVERY_ROW);
    EXPECT_TRUE(keys.empty());
}

} // namespace
