// The drop-in classes, against OpenCV's formulas and OpenCV itself.

#include <cmath>

#include "support/data.hpp"
#include "support/tone_reference.hpp"
#include "support/tonemapping.hpp"

namespace {

SUITE_ON_BOTH_BACKENDS(DropIn);

using Tonemaps = std::vector<cv::Ptr<cv::Tonemap>>;

template <class Backend>
Tonemaps allOperators(float gamma)
{
    return {Backend::createTonemap(gamma), Backend::createTonemapDrago(gamma), Backend::createTonemapReinhard(gamma),
            Backend::createTonemapMantiuk(gamma)};
}

template <class Backend>
cv::Mat processed(const cv::Ptr<cv::Tonemap>& tonemap, const cv::Mat& src)
{
    Guarded<Backend> dst(src.size(), CV_32FC(src.channels()), 1);
    tonemap->process(Guarded<Backend>(src, 2).roi, dst.roi);
    return dst.content();
}

TYPED_TEST(DropIn, GivesKnownGreys)
{
    EXPECT_TRUE(sameValues(processed<TypeParam>(TypeParam::createTonemap(2.2F), row({3, 8})), row({0, 1}), 1e-6));
    const std::vector<cv::Mat> expected{row({0, 0.25, 0.5, 1}), row({0, 0.642786, 0.824049, 1}),
                                        row({0, 0.626435, 0.806202, 1}), row({0, 0.553674, 0.744093, 1})};
    for (size_t i = 0; i < expected.size(); ++i)
        for (const int rows : {1, 2})
            EXPECT_TRUE(
                sameValues(processed<TypeParam>(allOperators<TypeParam>(1)[i], row({0, 1, 2, 4}).reshape(1, rows)),
                           expected[i].reshape(1, rows), 1e-5))
                << i;
}

TYPED_TEST(DropIn, FollowsTheFormulas)
{
    cv::RNG random(1);
    std::vector<cv::Mat> images{decode(shippedPath("interior.hdr")),
                                decode(shippedPath("sunrise.hdr")).rowRange(200, 260),
                                uniformMat({50, 9}, CV_32FC3, 1, 1.00003, random)};
    for (const int type : {CV_32FC1, CV_16FC3, CV_16FC1})
        images.push_back(randomRadiance({77, 31}, type, random));
    for (const cv::Mat& src : images) {
        const auto check = [&](const cv::Ptr<cv::Tonemap>& tonemap, const cv::Mat& expected) {
            return sameValues(processed<TypeParam>(tonemap, src), converted(expected, CV_32F), 1e-4);
        };
        EXPECT_TRUE(check(TypeParam::createTonemap(2.2F), reference::linear(src, 2.2)));
        EXPECT_TRUE(check(TypeParam::createTonemapDrago(2.2F), reference::drago(src, 2.2, 1, 0.85)));
        EXPECT_TRUE(check(TypeParam::createTonemapDrago(1.5F, 0.6F, 0.7F), reference::drago(src, 1.5, 0.6, 0.7)));
        EXPECT_TRUE(check(TypeParam::createTonemapReinhard(2.2F), reference::reinhard(src, 2.2, 0, 1, 0)));
        EXPECT_TRUE(check(TypeParam::createTonemapReinhard(1.0F, -2.0F, 0.6F, 0.3F),
                          reference::reinhard(src, 1, -2, 0.6, 0.3)));
        EXPECT_TRUE(check(TypeParam::createTonemapMantiuk(2.2F), reference::mantiuk(src, 2.2, 0.7, 1)));
        EXPECT_TRUE(check(TypeParam::createTonemapMantiuk(1.0F, 0.9F, 1.3F), reference::mantiuk(src, 1, 0.9, 1.3)));
    }
}

TYPED_TEST(DropIn, GivesOpenCvsPicture)
{
    // OpenCV makes NaN of a pixel that its stretch turns black.
    cv::Mat src = decode(shippedPath("interior.hdr"))(cv::Rect(400, 100, 256, 256)) + cv::Scalar(0.02, 0.02, 0.02);
    src.at<cv::Vec3f>(0, 0) = {0, 0.1F, 0.1F};
    const Tonemaps theirs{cv::createTonemap(), cv::createTonemapDrago(), cv::createTonemapReinhard(),
                          cv::createTonemapMantiuk()};
    for (size_t i = 0; i < theirs.size(); ++i) {
        cv::Mat expected;
        theirs[i]->process(src, expected);
        EXPECT_TRUE(sameValues(processed<TypeParam>(allOperators<TypeParam>(1)[i], src), expected, i < 3 ? 1e-4 : 1e-2))
            << i;
    }
}

TYPED_TEST(DropIn, StaysWithinRangeOnAwkwardImages)
{
    cv::RNG random(2);
    const std::vector<cv::Mat> images{row({0, 0, 0, 0, 0, 0}, CV_32FC3),
                                      row({7, 7, 7}),
                                      row({1, 2, 3}, CV_32FC3),
                                      row({kNaN}),
                                      randomMat({40, 9}, CV_32FC4, Fill::kAwkward, random),
                                      randomRadiance({5, 5}, CV_16UC3, random)};
    for (const auto& tonemap : allOperators<TypeParam>(2.2F))
        for (const cv::Mat& src : images)
            for (const double sample : samplesOf(processed<TypeParam>(tonemap, src)))
                ASSERT_TRUE(sample >= 0 && sample <= 1) << sample;
}

TYPED_TEST(DropIn, LeavesOutAPixelThatIsNotFiniteAndKeepsNoState)
{
    const cv::Mat clean = decode(shippedPath("interior.hdr")).rowRange(200, 240).reshape(3, 1);
    cv::Mat spoilt;
    cv::hconcat(clean, row({1e6, kNaN, 0, 1, 1, kInf}, CV_32FC3), spoilt);
    for (const auto& tonemap : allOperators<TypeParam>(2.2F)) {
        const cv::Mat first = processed<TypeParam>(tonemap, clean);
        cv::Mat expected;
        cv::hconcat(first, row({0, 0, 0, 1, 1, 1}, CV_32FC3), expected);
        EXPECT_TRUE(sameValues(processed<TypeParam>(tonemap, spoilt), expected, 1e-6));
        EXPECT_TRUE(sameBits(processed<TypeParam>(tonemap, clean), first));
    }
}

std::string stored(const cv::Ptr<cv::Tonemap>& tonemap)
{
    cv::FileStorage storage(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    tonemap->write(storage);
    return storage.releaseAndGetString();
}

void restore(const cv::Ptr<cv::Tonemap>& tonemap, const std::string& text)
{
    tonemap->read(cv::FileStorage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY).root());
}

TYPED_TEST(DropIn, ReadsAndWritesOpenCvsFiles)
{
    const Tonemaps theirs{cv::createTonemap(2), cv::createTonemapDrago(2, 0.5F, 0.75F),
                          cv::createTonemapReinhard(2, 3, 0.5F, 0.25F), cv::createTonemapMantiuk(2, 0.5F, 1.5F)};
    const Tonemaps ours = allOperators<TypeParam>(1);
    for (size_t i = 0; i < ours.size(); ++i) {
        restore(ours[i], stored(theirs[i]));
        EXPECT_TRUE(refuses([&] { restore(ours[i], stored(theirs[(i + 1) % theirs.size()])); }, {"name"}));
        EXPECT_EQ(stored(ours[i]), stored(theirs[i]));
    }
}

TYPED_TEST(DropIn, SettersMatchTheFactoriesAndRefuseBadValues)
{
    const auto drago = TypeParam::createTonemapDrago();
    drago->setGamma(2);
    drago->setSaturation(0.5F);
    drago->setBias(0.75F);
    EXPECT_EQ(stored(drago), stored(cv::createTonemapDrago(2, 0.5F, 0.75F)));
    const auto reinhard = TypeParam::createTonemapReinhard();
    reinhard->setIntensity(3);
    reinhard->setLightAdaptation(0.5F);
    reinhard->setColorAdaptation(0.25F);
    EXPECT_EQ(stored(reinhard), stored(cv::createTonemapReinhard(1, 3, 0.5F, 0.25F)));
    const auto mantiuk = TypeParam::createTonemapMantiuk();
    mantiuk->setScale(0.5F);
    mantiuk->setSaturation(1.5F);
    EXPECT_EQ(stored(mantiuk), stored(cv::createTonemapMantiuk(1, 0.5F, 1.5F)));

    EXPECT_TRUE(refuses([] { TypeParam::createTonemap(0.0F); }, {"gamma"}));
    EXPECT_TRUE(refuses([&] { drago->setGamma(NAN); }, {"gamma"}));
    EXPECT_TRUE(refuses([&] { reinhard->setLightAdaptation(2); }, {"light_adapt", "0 to 1"}));
    EXPECT_EQ(drago->getGamma(), 2);
}

template <class Backend>
cv::Mat merged(const std::vector<cv::Mat>& bracket, cv::InputArray times, const cv::Mat& response = {})
{
    std::vector<typename Backend::Array> exposures;
    exposures.reserve(bracket.size());
    for (const cv::Mat& exposure : bracket)
        exposures.push_back(Guarded<Backend>(exposure, static_cast<int>(exposures.size())).roi);
    Guarded<Backend> dst(bracket[0].size(), CV_32FC(bracket[0].channels()), 1);
    Backend::createMergeDebevec()->process(exposures, dst.roi, times, Backend::put(response));
    return dst.content();
}

TYPED_TEST(DropIn, MergesAsOpenCvDoes)
{
    if (cv::getVersionMajor() * 100 + cv::getVersionMinor() < 414)
        GTEST_SKIP() << "The weights of the exposures are those of OpenCV 4.14, and 4.6 has others";
    const cv::Mat scene = decode(shippedPath("interior.hdr"))(cv::Rect(300, 100, 401, 90));
    const std::vector<float> times{0.01F, 0.1F, 1, 10, 100};
    std::vector<cv::Mat> bracket;
    bracket.reserve(times.size());
    for (const float time : times)
        bracket.push_back(converted(scene * 50 * time, CV_8U));
    cv::RNG random(3);
    for (const cv::Mat& response : {cv::Mat(), uniformMat({1, 256}, CV_32FC3, 0.1, 10, random)}) {
        cv::Mat expected;
        cv::createMergeDebevec()->process(bracket, expected, times, response);
        EXPECT_TRUE(
            sameValues(merged<TypeParam>(bracket, times, response), expected, converted(expected * 1e-4, CV_64F)));
    }
}

TYPED_TEST(DropIn, MergeRecoversTheSceneInEveryType)
{
    cv::RNG random(4);
    const std::vector<double> times{1, 4, 16};
    for (const int type : {CV_8UC1, CV_16UC1, CV_16UC3, CV_32FC1, CV_32FC3}) {
        const int depth = CV_MAT_DEPTH(type);
        const cv::Mat scene =
            converted(uniformMat({53, 7}, CV_16UC(CV_MAT_CN(type)), 1, depth == CV_8U ? 16 : 4000, random), CV_32F);
        std::vector<cv::Mat> bracket;
        bracket.reserve(times.size());
        for (const double time : times)
            bracket.push_back(converted(scene * time / (depth == CV_32F ? 65535 : 1), depth));
        if (depth == CV_32F)
            bracket[1].ptr<float>(2)[9] = NAN;
        EXPECT_TRUE(sameValues(merged<TypeParam>(bracket, times), scene, converted(scene * 1e-5, CV_64F))) << type;
        cv::Mat_<float> doubled(depth == CV_8U ? 256 : 65536, scene.channels());
        doubled.forEach([](float& value, const int* at) { value = 2.0F * static_cast<float>(at[0]); });
        EXPECT_TRUE(sameValues(merged<TypeParam>(bracket, times, cv::Mat(doubled).reshape(scene.channels())), scene * 2,
                               converted(scene * 2e-5, CV_64F)))
            << type;
    }
}

TYPED_TEST(DropIn, MergeRefusesABadBracket)
{
    const std::vector bracket(2, row({1, 2}, CV_8U));
    EXPECT_TRUE(refuses([&] { merged<TypeParam>(bracket, row({1})); }, {"times", "2 floats"}));
    EXPECT_TRUE(refuses([&] { merged<TypeParam>(bracket, row({1, 0})); }, {"times", "positive"}));
    EXPECT_TRUE(refuses([&] { merged<TypeParam>(bracket, row({1, 2}), row({1})); }, {"response", "256"}));
    EXPECT_TRUE(refuses([&] { merged<TypeParam>({bracket[0], row({1}, CV_8U)}, row({1, 2})); }, {"src[1]", "size"}));
    EXPECT_TRUE(refuses([&] { merged<TypeParam>(std::vector(129, bracket[0]), row({1})); }, {"src", "128"}));
}

} // namespace
