#include "support/backends.hpp"

namespace {

using namespace cv::imgstats; // NOLINT(google-build-using-namespace): for the records' names

SUITE_ON_BOTH_BACKENDS(Gather);

cv::Mat expectedOf(const cv::Mat& src, const cv::Mat_<int>& indices, Records records)
{
    const auto count = static_cast<int>(indices.total());
    const cv::Size size = records == RECORDS_ROWS
                              ? cv::Size(src.cols, count)
                              : (records == RECORDS_COLUMNS ? cv::Size(count, src.rows) : indices.size());
    cv::Mat dst =
        fromSamples(std::vector(size.area() * src.channels(), isFloating(src.depth()) ? kNaN : 0), size, src.type());
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const int index =
                records == RECORDS_ROWS ? indices(y) : (records == RECORDS_COLUMNS ? indices(x) : indices(y, x));
            cv::Point from = records == RECORDS_ROWS || records == RECORDS_WITHIN_COLUMNS ? cv::Point(x, index)
                                                                                          : cv::Point(index, y);
            if (records == RECORDS_ELEMENTS)
                from = {index % src.cols, index / src.cols};
            if (cv::Rect({}, src.size()).contains(from))
                memcpy(dst.ptr(y, x), src.ptr(from.y, from.x), src.elemSize());
        }
    }
    return dst;
}

TYPED_TEST(Gather, MatchesTheReferenceAndFillsWhatIsOutOfRange)
{
    cv::RNG random(1);
    for (const Records records :
         {RECORDS_ELEMENTS, RECORDS_ROWS, RECORDS_COLUMNS, RECORDS_WITHIN_ROWS, RECORDS_WITHIN_COLUMNS}) {
        for (const int type : {CV_8UC1, CV_8UC3, CV_16FC1, CV_32FC1, CV_32FC4, CV_64FC3}) {
            for (const int left : {0, 1}) {
                const cv::Mat src = randomMat({32 + left, 45}, type, Fill::kOrdinary, random);
                const cv::Size size(records == RECORDS_WITHIN_COLUMNS ? src.cols : 9,
                                    records == RECORDS_WITHIN_ROWS ? src.rows : 1 + 6 * left);
                const cv::Mat indices = uniformMat(size, CV_32S, -2, records == RECORDS_ELEMENTS ? 1600 : 50, random);
                const cv::Mat expected = expectedOf(src, indices, records);
                Guarded<TypeParam> dst(expected.size(), type, left);
                TypeParam::gather(Guarded<TypeParam>(src, left).roi, Guarded<TypeParam>(indices, 1).roi, dst.roi,
                                  records);
                ASSERT_TRUE(sameValues(dst.content(), expected)) << records << " " << type << " " << left;
            }
        }
    }
}

TYPED_TEST(Gather, WorksInPlaceAndOnNothing)
{
    auto array = TypeParam::put(row({1, 2, 3}));
    TypeParam::gather(array, TypeParam::put(row({2, 0, 0}, CV_32S)), array, RECORDS_COLUMNS);
    EXPECT_TRUE(sameBits(TypeParam::get(array), row({3, 1, 1})));
    TypeParam::gather(array, typename TypeParam::Array(), array, RECORDS_ROWS);
    EXPECT_TRUE(array.empty());
}

TYPED_TEST(Gather, GrowsAStdVectorThatIsAlsoItsInput)
{
    std::vector<float> values{3, 1};
    TypeParam::gather(values, std::vector(5000, 0), values, RECORDS_ELEMENTS);
    EXPECT_EQ(values, std::vector(5000, 3.0F));
}

} // namespace
