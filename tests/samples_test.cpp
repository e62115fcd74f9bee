// Runs the sample programs as a user would.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif

#include "support/arrays.hpp"
#include "support/data.hpp"
#include "support/reference.hpp"
#include "support/tone_reference.hpp"

namespace {

namespace fs = std::filesystem;

constexpr const char* kImageSamples[] = {"tonemap_hdr", "compare_tonemaps", "denoise_stack", "pool_superpixels",
                                         "sort_pixels"};

class Samples : public testing::Test {
protected:
    Samples() { fs::create_directory(folder_); }
    ~Samples() override { fs::remove_all(folder_); }

    //! Runs in a folder of its own.
    bool run(const std::string& command)
    {
        const std::string line =
            "cd '" + folder_.string() + "' && '" IMGSTATS_SAMPLES_DIR "'/" + command + " >log 2>&1";
        const bool succeeded = std::system(line.c_str()) == 0; // NOLINT(bugprone-command-processor)
        printed = textOf("log");
        return succeeded;
    }

    testing::AssertionResult failsSaying(const std::string& command, const std::string& words)
    {
        return !run(command) && printed.contains(words) ? testing::AssertionSuccess()
                                                        : testing::AssertionFailure() << printed;
    }

    void save(const std::string& name, const cv::Mat& image) const { ASSERT_TRUE(cv::imwrite(folder_ / name, image)); }
    cv::Mat load(const std::string& name) const { return cv::imread(folder_ / name, cv::IMREAD_UNCHANGED); }

    std::string textOf(const std::string& name) const
    {
        std::ostringstream text;
        text << std::ifstream(folder_ / name).rdbuf();
        return text.str();
    }

    fs::path path(const std::string& name) const { return folder_ / name; }

    std::string printed;

private:
    fs::path folder_ = cv::tempfile();
};

TEST_F(Samples, ExplainThemselves)
{
    for (const std::string name :
         {"tonemap_hdr", "compare_tonemaps", "denoise_stack", "pool_superpixels", "birds_eye", "sort_pixels"}) {
        EXPECT_TRUE(run(name + " --help"));
        EXPECT_TRUE(printed.starts_with("Usage: " + name));
        EXPECT_TRUE(failsSaying(name, "-o OUTPUT is missing"));
    }
}

TEST_F(Samples, TonemapHdrDrawsTheShippedPanorama)
{
    ASSERT_TRUE(run("tonemap_hdr -o out.png")) << printed;
    EXPECT_TRUE(printed.contains("Running on the"));
    const cv::Mat expected =
        converted(reference::encoded(reference::toned(decode(shippedPath("interior.hdr")), {}), {}), CV_8U);
    EXPECT_GT(cv::PSNR(load("out.png"), expected), 50);
}

TEST_F(Samples, TonemapHdrConvertsAFolderPastABadFile)
{
    const cv::Mat scene = converted(decode(shippedPath("interior.hdr")).rowRange(200, 264) * 1000, CV_16U);
    fs::create_directory(path("in"));
    save("in/a.png", scene);
    save("in/b.png", converted(scene, CV_8U));
    save("in/c.pfm", converted(scene, CV_32F));
    std::ofstream(path("in/notes.txt")) << "not an image";
    EXPECT_TRUE(
        failsSaying("tonemap_hdr in -o out --operator drago --bias 1 --gamma 2 --16-bit", "b.png': it has 8 bits"));
    cv::imgstats::TonemapParams params;
    params.op = cv::imgstats::TONEMAP_DRAGO;
    params.bias = 1;
    params.transfer = cv::imgstats::TRANSFER_GAMMA;
    params.gamma = 2;
    params.depth = CV_16U;
    for (const char* name : {"out/a.png", "out/c.png"})
        EXPECT_TRUE(
            sameValues(load(name), converted(reference::encoded(reference::toned(scene, params), params), CV_16U), 500))
            << name;
    EXPECT_TRUE(failsSaying("tonemap_hdr in -o in", "would be overwritten"));
    EXPECT_TRUE(failsSaying("tonemap_hdr in -o out --operator durand", "filmic"));
}

TEST_F(Samples, CompareTonemapsDrawsAColumnForEachImage)
{
    save("grey.pfm", cv::repeat(row({1, 2, 4, 8}), 40, 10));
    ASSERT_TRUE(run("compare_tonemaps grey.pfm grey.pfm -o sheet.png")) << printed;
    const cv::Mat sheet = load("sheet.png");
    EXPECT_TRUE(sameBits(sheet.colRange(0, sheet.cols / 2), sheet.colRange(sheet.cols / 2, sheet.cols)));
    EXPECT_NEAR(cv::mean(sheet.row(100))[0], 128, 30);
}

TEST_F(Samples, DenoiseStackGainsTenDecibels)
{
    ASSERT_TRUE(run("denoise_stack -o out.png")) << printed;
    const cv::Mat clean = decode(shippedPath("astronaut.png"));
    const cv::Mat both = load("out.png");
    EXPECT_GT(cv::PSNR(both.colRange(512, 1024), clean), cv::PSNR(both.colRange(0, 512), clean) + 10);
    EXPECT_TRUE(printed.contains("PSNR after"));
}

TEST_F(Samples, DenoiseStackKeepsSixteenBits)
{
    save("a b.png", row({1000, 60001}, CV_16U));
    save("b.PNG", row({3000, 60003}, CV_16U));
    ASSERT_TRUE(run("denoise_stack 'a b.png' b.PNG -o out.png")) << printed;
    EXPECT_TRUE(sameBits(load("out.png"), row({2000, 60002}, CV_16U)));
    EXPECT_TRUE(failsSaying("denoise_stack 'a b.png' b.PNG -o out.jpg", "'out.jpg': its format cannot hold"));
}

TEST_F(Samples, DenoiseStackKeepsFloatColour)
{
    const cv::Mat colours = row({0.123456, 1e4, -2, 3, 4, 5}, CV_32FC3);
    save("a.pfm", colours);
    ASSERT_TRUE(run("denoise_stack a.pfm -o out.tif")) << printed;
    EXPECT_TRUE(sameBits(load("out.tif"), colours));
}

TEST_F(Samples, DenoiseStackOffersEachMethod)
{
    std::vector<cv::Mat> pages;
    for (const double value : {0, 9, 10, 11, 12, 14, 250})
        pages.push_back(row({value}, CV_8U));
    ASSERT_TRUE(cv::imwrite(path("pages.tif"), pages));
    const auto resultOf = [&](const std::string& options) {
        EXPECT_TRUE(run("denoise_stack pages.tif --float -o out.tif " + options)) << printed;
        return load("out.tif").at<float>(0);
    };
    EXPECT_EQ(resultOf(""), 11);
    EXPECT_EQ(resultOf("--no-data 0"), 11.5);
    EXPECT_EQ(resultOf("--no-data 0 --method lower"), 11);
    EXPECT_EQ(resultOf("--no-data 0 --method mean"), 51);
    EXPECT_FLOAT_EQ(resultOf("--no-data 0 --method clipped"), 11.2F);
    EXPECT_EQ(resultOf("--every 6 --method mean"), 125);
    EXPECT_TRUE(failsSaying("denoise_stack pages.tif --method mode -o out.tif", "--method"));
    EXPECT_TRUE(failsSaying("denoise_stack pages.tif --sigma 2,5 -o out.tif", "--sigma"));
}

TEST_F(Samples, DenoiseStackReadsFoldersInNaturalOrderAndLists)
{
    fs::create_directory(path("burst"));
    save("burst/f2.png", row({2}, CV_8U));
    save("burst/f10.PNG", row({10}, CV_8U));
    std::ofstream(path("burst/._f2.png")) << "a resource fork";
    std::ofstream(path("burst/list.txt")) << "\xEF\xBB\xBF"
                                             "f10.PNG\r\n\r\n# a comment\r\n \"f10.PNG\" \r\nf2.png";
    ASSERT_TRUE(run("denoise_stack burst --every 2 -o out.png")) << printed;
    EXPECT_TRUE(sameBits(load("out.png"), row({2}, CV_8U)));
    ASSERT_TRUE(run("denoise_stack burst/list.txt --method mean -o out.png")) << printed;
    EXPECT_TRUE(sameBits(load("out.png"), row({7}, CV_8U)));

    EXPECT_TRUE(failsSaying("denoise_stack burst -o burst/f2.png", "would be overwritten"));
    std::ofstream(path("burst/f3.png")) << "not an image";
    EXPECT_TRUE(failsSaying("denoise_stack burst -o out.png", "'burst/f3.png'"));
}

TEST_F(Samples, DenoiseStackReadsVideo)
{
    cv::VideoWriter video(path("clip.avi"), cv::CAP_OPENCV_MJPEG, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 25,
                          {64, 48});
    for (const int grey : {20, 100, 240})
        video.write(cv::Mat(48, 64, CV_8UC3, cv::Scalar::all(grey)));
    video.release();
    ASSERT_TRUE(run("denoise_stack clip.avi -o out.png")) << printed;
    EXPECT_TRUE(sameValues(load("out.png"), cv::Mat(48, 64, CV_8UC3, cv::Scalar::all(100)), 3));
}

TEST_F(Samples, DenoiseStackAlignsADriftingBurst)
{
    const cv::Mat scene = decode(shippedPath("astronaut.png"));
    const cv::Rect view(60, 60, 380, 380);
    for (int i = 0; i < 5; ++i) {
        cv::Mat motion = cv::getRotationMatrix2D({256, 256}, 0.4 * i, 1);
        motion.col(2) += cv::Mat(cv::Vec2d(7.3 * i, -4.6 * i));
        cv::Mat moved;
        cv::warpAffine(scene, moved, motion, scene.size());
        save(std::to_string(i) + ".png", moved(view));
    }
    ASSERT_TRUE(run("denoise_stack ?.png --method mean -o blurred.png")) << printed;
    ASSERT_TRUE(run("denoise_stack ?.png --method mean --align -o sharp.png")) << printed;
    EXPECT_LT(cv::PSNR(load("blurred.png"), scene(view)), 20);
    EXPECT_GT(cv::PSNR(load("sharp.png"), scene(view)), 32);
    const cv::Rect border(0, 0, 380, 12);
    EXPECT_GT(cv::PSNR(load("sharp.png")(border), scene(view)(border)), 32);
}

TEST_F(Samples, PoolSuperpixelsPaintsMeansAndListsTheSegments)
{
    save("image.png", row({10, 20, 200}, CV_8U));
    save("labels.png", row({300, 300, 1}, CV_16U));
    ASSERT_TRUE(run("pool_superpixels image.png labels.png -o out.png --csv out.csv")) << printed;
    EXPECT_TRUE(sameBits(load("out.png"), row({15, 15, 200}, CV_8U)));
    EXPECT_EQ(textOf("out.csv"), "label,left,top,width,height,area,x,y,grey_mean,grey_std,grey_min,grey_max\n"
                                 "1,2,0,1,1,1,2,0,200,0,200,200\n"
                                 "300,0,0,2,1,2,0.5,0,15,5,10,20\n");
    ASSERT_TRUE(run("pool_superpixels image.png labels.png -o out.png --boundaries")) << printed;
    EXPECT_TRUE(sameBits(load("out.png"), row({15, 0, 200}, CV_8U)));
    EXPECT_TRUE(failsSaying("pool_superpixels image.png -o out.png --csv image.png", "would be overwritten"));
}

TEST_F(Samples, PoolSuperpixelsFindsItsOwnSegments)
{
    ASSERT_TRUE(run("pool_superpixels -o out.png")) << printed;
    const double likeness = cv::PSNR(load("out.png"), decode(shippedPath("coffee.png")));
    EXPECT_GT(likeness, 22);
    EXPECT_LT(likeness, 30);
}

TEST_F(Samples, BirdsEyeReadsEachFormOfCloud)
{
    const std::vector<float> points{-0.5, 0.5, 1, 0, -0.5, 0.5, 3, 0, 0.5, -0.5, -2, 0};
    const std::string bytes(reinterpret_cast<const char*>(points.data()), points.size() * sizeof(float));
    const std::string header = "# a comment\r\nFIELDS x y z i\r\nSIZE 4 4 4 4\r\nTYPE F F F F\r\nPOINTS 3\r\nDATA ";
    std::ofstream(path("kitti.BIN")) << bytes;
    std::ofstream(path("binary.pcd")) << header << "binary\r\n" << bytes;
    std::ofstream(path("text.pcd")) << header << "ascii\r\n-0.5 .5 1 0\r\n-0.5 0.5 3e0 nan\r\n0.5\t-0.5 -2 0";
    for (const std::string name : {"kitti.BIN", "binary.pcd", "text.pcd"}) {
        ASSERT_TRUE(run("birds_eye " + name + " -o out.tif --reach 1 --cell 1")) << printed;
        EXPECT_TRUE(sameValues(load("out.tif"), row({3, kNaN, kNaN, -2}).reshape(1, 2))) << name;
    }
    std::ofstream(path("cut.pcd")) << header << "binary\n" << bytes.substr(1);
    EXPECT_TRUE(failsSaying("birds_eye cut.pcd -o out.png", "'cut.pcd': it holds only 2 of its 3 points"));
    std::ofstream(path("packed.pcd")) << header << "binary_compressed\n";
    EXPECT_TRUE(failsSaying("birds_eye packed.pcd -o out.png", "binary_compressed"));
}

TEST_F(Samples, PoolSuperpixelsMeasuresRealNuclei)
{
    if (externalFolder().empty())
        GTEST_SKIP() << "IMGSTATS_TEST_DATA is not set";
    const std::string nuclei = externalFolder() + "/segments/nuclei";
    ASSERT_TRUE(run("pool_superpixels '" + nuclei + ".tif' '" + nuclei + "_labels.tif' -o out.tif --csv out.csv"))
        << printed;
    const cv::Mat image = cv::imread(nuclei + ".tif", cv::IMREAD_UNCHANGED);
    const cv::Mat labels = cv::imread(nuclei + "_labels.tif", cv::IMREAD_UNCHANGED);
    std::istringstream lines(textOf("out.csv"));
    std::string line;
    std::getline(lines, line);
    int segments = 0;
    for (; std::getline(lines, line); ++segments) {
        std::ranges::replace(line, ',', ' ');
        std::istringstream fields(line);
        const std::vector<double> listed{std::istream_iterator<double>(fields), {}};
        const cv::Mat inside = labels == listed.at(0);
        const cv::Rect box = cv::boundingRect(inside);
        const cv::Moments place = cv::moments(inside, true);
        std::vector<double> mean;
        std::vector<double> deviation;
        cv::meanStdDev(image, mean, deviation, inside);
        double low = 0;
        double high = 0;
        cv::minMaxLoc(image, &low, &high, nullptr, nullptr, inside);
        EXPECT_TRUE(sameValues(row(listed, CV_64F),
                               row({listed[0], 1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height, place.m00,
                                    place.m10 / place.m00, place.m01 / place.m00, mean[0], deviation[0], low, high},
                                   CV_64F),
                               1e-6));
    }
    EXPECT_EQ(segments, 126);
}

TEST_F(Samples, SortPixelsFillsAFolder)
{
    save("a.png", row({0, 255, 0, 255, 0, 0, 0, 0, 255}, CV_8UC3));
    save("b.png", row({9, 3}, CV_8U));
    ASSERT_TRUE(run("sort_pixels a.png b.png -o out")) << printed;
    EXPECT_TRUE(sameBits(load("out/a.tif"), row({255, 0, 0, 0, 0, 255, 0, 255, 0}, CV_8UC3)));
    EXPECT_TRUE(sameBits(load("out/b.tif"), row({3, 9}, CV_8U)));
}

std::string commandFor(const std::string& sample, const std::string& input)
{
    return sample + " '" + input + "' -o out.tif";
}

TEST_F(Samples, RefuseAnEmptyOrTruncatedFileOfEachFormat)
{
    constexpr bool kNoticesTruncatedJpeg = CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 414;
    cv::RNG random(1);
    for (const std::string name : {"cut.jpg", "cut.png", "cut.tif", "cut.hdr", "cut.pfm"}) {
        if (name == "cut.jpg" && !kNoticesTruncatedJpeg)
            continue;
        const bool isFloat = name == "cut.hdr" || name == "cut.pfm";
        save(name, uniformMat({64, 64}, isFloat ? CV_32FC3 : CV_8UC3, 0, 255, random));
        for (const uintmax_t size : {fs::file_size(path(name)) * 2 / 3, uintmax_t{0}}) {
            fs::resize_file(path(name), size);
            for (const std::string sample : kImageSamples)
                EXPECT_TRUE(failsSaying(commandFor(sample, name), "'" + name + "': OpenCV cannot decode"));
        }
    }
    EXPECT_FALSE(fs::exists(path("out.tif")));
}

TEST_F(Samples, ReadEveryFormOfFileAsOpenCvDoes)
{
    const char* data = std::getenv("IMGSTATS_TEST_DATA");
    if (data == nullptr)
        GTEST_SKIP() << "IMGSTATS_TEST_DATA is not set";
    int files = 0;
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(data) / "formats")) {
        if (entry.is_directory())
            continue;
        ++files;
        const std::string name = "Café au lait" + cv::toUpperCase(entry.path().extension());
        fs::copy_file(entry, path(name), fs::copy_options::overwrite_existing);
        const cv::Mat image = cv::imread(entry.path(), cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
        for (const std::string sample : kImageSamples) {
            SCOPED_TRACE(sample + " " + entry.path().string());
            const std::string command = commandFor(sample, name);
            const bool needsHdr = sample == "tonemap_hdr" || sample == "compare_tonemaps";
            if (image.empty() || (needsHdr && image.depth() == CV_8U)) {
                EXPECT_TRUE(failsSaying(command, image.empty() ? "OpenCV cannot decode" : "no HDR image"));
                continue;
            }
            ASSERT_TRUE(run(command)) << printed;
            const cv::Mat result = load("out.tif");
            EXPECT_TRUE(sample == "compare_tonemaps" || result.size() == image.size());
            EXPECT_TRUE(needsHdr || result.type() == image.type());
            EXPECT_TRUE(sample != "denoise_stack" || sameValues(result, image));
            EXPECT_TRUE(sample != "sort_pixels" ||
                        sameValues(reference::nanMinMax(result), reference::nanMinMax(image)));
        }
    }
    EXPECT_GT(files, 0);
}

TEST_F(Samples, NameTheFileAtFault)
{
    save("a.png", row({9, 3}, CV_8U));
    save("b.png", row({9}, CV_8U));
    EXPECT_TRUE(failsSaying("tonemap_hdr absent.exr -o out.png", "'absent.exr': No such file"));
    EXPECT_TRUE(failsSaying("tonemap_hdr log -o out.png", "'log': OpenCV cannot decode"));
    EXPECT_TRUE(failsSaying("denoise_stack a.png b.png -o out.png", "'b.png': its size"));
    EXPECT_TRUE(failsSaying("sort_pixels a.png -o absent/out.png", "'absent/out.png': cannot be written"));
    EXPECT_TRUE(failsSaying("sort_pixels a.png -o ./a.png", "would be overwritten"));
    EXPECT_TRUE(sameBits(load("a.png"), row({9, 3}, CV_8U)));
}

} // namespace
