#include "files.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <print>
#include <stdexcept>

#include <opencv2/imgcodecs.hpp>

#include "pipeline.hpp"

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

std::vector<std::string> withFoldersOpened(const std::vector<std::string>& paths)
{
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        const auto found = fs::is_directory(path) ? imagesIn(path) : std::vector{path};
        if (found.empty())
            fail(path, "it holds no images");
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

std::vector<std::string> outputsFor(const std::vector<std::string>& inputs, const fs::path& folder,
                                    const std::string& extension)
{
    std::vector<std::string> outputs;
    std::map<fs::path, std::string> inputOf;
    for (const std::string& input : inputs) {
        outputs.push_back(folder / fs::path(input).filename().replace_extension(extension));
        if (const auto [other, isNew] = inputOf.emplace(fs::weakly_canonical(outputs.back()), input); !isNew)
            fail(outputs.back(), "it would be the output of both '" + other->second + "' and '" + input + "'");
    }
    for (const std::string& input : inputs)
        if (inputOf.contains(fs::weakly_canonical(input)))
            fail(input, "it is also an output, and would be overwritten");
    return outputs;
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

bool isImage(const std::string& path)
{
    return (!extensionOf(path).empty() && cv::haveImageWriter(path)) || cv::haveImageReader(path);
}

std::vector<std::string> imagesIn(const std::string& folder)
{
    std::vector<std::string> paths;
    for (const auto& entry : fs::directory_iterator(folder))
        if (!entry.is_directory() && entry.path().filename().string()[0] != '.' && isImage(entry.path()))
            paths.push_back(entry.path());
    std::ranges::sort(paths, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return paths;
}

void requireReadable(const std::string& path)
{
    if (!std::ifstream(path))
        fail(path, std::strerror(errno));
}

cv::Mat readImage(const std::string& path)
{
    requireReadable(path);
    // From memory, because imread paints the missing part of a truncated JPEG grey.
    std::vector<char> bytes(fs::is_regular_file(path) ? fs::file_size(path) : 0);
    if (bytes.size() > INT_MAX)
        fail(path, "it is larger than 2 GB");
    std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    cv::Mat image = bytes.empty()
                        ? cv::Mat()
                        : cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), kReadFlags);
    if (image.empty())
        fail(path, "OpenCV cannot decode it: it is damaged, not an image, or a form of its format that OpenCV lacks");
    return image;
}

cv::Mat readRadiance(const std::string& path)
{
    cv::Mat image = readImage(path);
    if (image.depth() == CV_8U)
        fail(path, "it has 8 bits a sample, and so is no HDR image");
    if (image.depth() != CV_16U)
        image.convertTo(image, CV_32F);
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

namespace {

void writeQuietly(const std::string& path, const cv::Mat& image)
{
    requireWritable(path, image.type());
    // Left to itself, OpenCV stores float colour in a TIFF as lossy LogLuv.
    std::vector<int> options;
    if (image.depth() == CV_32F && extensionOf(path).starts_with(".tif"))
        options = {cv::IMWRITE_TIFF_COMPRESSION, 1};
    errno = 0;
    if (!cv::imwrite(path, image, options))
        fail(path, std::string("cannot be written") + (errno != 0 ? std::string(": ") + std::strerror(errno) : ""));
}

void announce(const std::string& progress, const std::string& path)
{
    std::println("{}Wrote {}", progress, path);
    std::fflush(stdout);
}

} // namespace

void writeImage(const std::string& path, const cv::Mat& image)
{
    writeQuietly(path, image);
    announce("", path);
}

void refuseToOverwrite(const std::vector<std::string>& inputs, const std::string& output)
{
    std::error_code absent;
    for (const std::string& input : inputs)
        if (fs::equivalent(input, output, absent))
            fail(output, "it is also an input, and would be overwritten");
}

void convertEach(const Arguments& arguments, const std::string& fallback, const std::string& extension,
                 const std::function<cv::Mat(const std::string&)>& convert)
{
    if (arguments.inputs.empty() || (arguments.inputs.size() == 1 && !fs::is_directory(arguments.inputs[0])))
        return writeImage(arguments.output, convert(arguments.inputs.empty() ? fallback : arguments.inputs[0]));

    const std::vector<std::string> inputs = withFoldersOpened(arguments.inputs);
    const std::vector<std::string> outputs = outputsFor(inputs, arguments.output, extension);
    fs::create_directories(arguments.output);
    int failures = 0;
    pipeline(
        inputs.size(), [&](size_t i) { writeQuietly(outputs[i], convert(inputs[i])); },
        [&](size_t i, std::future<void>& written) {
            try {
                written.get();
                announce(std::format("[{}/{}] ", i + 1, inputs.size()), outputs[i]);
            } catch (const std::runtime_error& error) {
                std::println(stderr, "{}", error.what());
                ++failures;
            }
        });
    if (failures > 0)
        throw std::runtime_error(std::format("{} of {} files were not converted", failures, inputs.size()));
}

} // namespace sample
