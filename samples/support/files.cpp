#include "files.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>

#include <opencv2/imgcodecs.hpp>

namespace sample {
namespace {

namespace fs = std::filesystem;

// OpenCV converts to a depth that the format has without a word, and without scaling.
bool holdsDepth(const std::string& extension, int type)
{
    constexpr int kSide = 64; // JPEG 2000 refuses smaller images
    std::vector<uchar> bytes;
    return cv::imencode(extension, cv::Mat::zeros(kSide, kSide, type), bytes) &&
           cv::imdecode(bytes, cv::IMREAD_UNCHANGED).depth() == CV_MAT_DEPTH(type);
}

} // namespace

void fail(const std::string& path, const std::string& problem)
{
    throw std::runtime_error("'" + path + "': " + problem);
}

std::string shipped(const std::string& name)
{
    return IMGSTATS_DATA_DIR "/" + name;
}

std::string extensionOf(const std::string& path)
{
    return cv::toLowerCase(fs::path(path).extension());
}

void requireReadable(const std::string& path)
{
    if (!std::ifstream(path))
        fail(path, std::strerror(errno));
}

cv::Mat readImage(const std::string& path)
{
    requireReadable(path);
    cv::Mat image = cv::imread(path, kReadFlags);
    if (image.empty())
        fail(path, "OpenCV cannot decode it: it is damaged, not an image, or a form of its format that OpenCV lacks");
    return image;
}

void requireWritable(const std::string& path, int type)
{
    const std::string extension = fs::path(path).extension();
    if (extension.empty() || !cv::haveImageWriter(path))
        fail(path, "its extension names no format that OpenCV writes; try .png or .tif");
    if (!holdsDepth(extension, type))
        fail(path, "its format cannot hold the " + cv::typeToString(type) + " result; .tif can");
}

void writeImage(const std::string& path, const cv::Mat& image)
{
    requireWritable(path, image.type());
    // Left to itself, OpenCV stores float colour in a TIFF as lossy LogLuv.
    std::vector<int> options;
    if (image.depth() == CV_32F && extensionOf(path).rfind(".tif", 0) == 0)
        options = {cv::IMWRITE_TIFF_COMPRESSION, 1};
    errno = 0;
    if (!cv::imwrite(path, image, options))
        fail(path, std::string("cannot be written") + (errno != 0 ? std::string(": ") + std::strerror(errno) : ""));
    std::cout << "Wrote " << path << '\n';
}

void refuseToOverwrite(const std::vector<std::string>& inputs, const std::string& output)
{
    std::error_code absent;
    for (const std::string& input : inputs)
        if (fs::equivalent(input, output, absent))
            fail(output, "it is also an input, and would be overwritten");
}

void convertEach(const Arguments& arguments, const std::string& fallback, const std::string& extension,
                 const std::function<cv::Mat(const cv::Mat&)>& convert)
{
    std::map<std::string, std::string> inputOf;
    if (arguments.inputs.size() <= 1) {
        inputOf[arguments.output] = arguments.inputs.empty() ? fallback : arguments.inputs[0];
    } else {
        for (const std::string& input : arguments.inputs) {
            const std::string output = arguments.output / fs::path(input).filename().replace_extension(extension);
            refuseToOverwrite(arguments.inputs, output);
            if (!inputOf.emplace(output, input).second)
                fail(output, "it would be the output of both '" + inputOf[output] + "' and '" + input + "'");
        }
        fs::create_directories(arguments.output);
    }
    for (const auto& [output, input] : inputOf)
        writeImage(output, convert(readImage(input)));
}

} // namespace sample
