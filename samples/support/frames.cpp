#include "frames.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>

#include <opencv2/videoio.hpp>

#include "files.hpp"
#include "pipeline.hpp"
#include "progress.hpp"

namespace sample {
namespace {

namespace fs = std::filesystem;

//! Relative to the list. Quotes are what a file manager's "copy as path" adds.
std::vector<std::string> pathsListedIn(const std::string& list)
{
    requireReadable(list);
    const std::string byteOrderMark = "\xEF\xBB\xBF";
    constexpr const char* kPadding = " \t\r\"";
    std::vector<std::string> paths;
    std::ifstream lines(list);
    for (std::string line; std::getline(lines, line);) {
        if (line.contains('\0'))
            fail(list, "it is not plain text; save it as UTF-8");
        line.erase(0, line.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
        line.erase(0, line.find_first_not_of(kPadding));
        line.erase(line.find_last_not_of(kPadding) + 1);
        if (!line.empty() && line[0] != '#')
            paths.push_back(fs::path(list).parent_path() / line);
    }
    return paths;
}

//! None for a video, which may be too long to hold whole.
std::vector<cv::Mat> pagesOf(const std::string& path)
{
    requireReadable(path);
    if (!isImage(path))
        return {};
    const size_t count = cv::haveImageReader(path) ? cv::imcount(path, kReadFlags) : 0;
    if (count <= 1)
        return {readImage(path)};
    std::vector<cv::Mat> pages;
    if (!cv::imreadmulti(path, pages, kReadFlags) || pages.size() != count)
        fail(path, "OpenCV cannot decode page " + std::to_string(pages.size() + 1));
    return pages;
}

//! Calls `visit(image, name)`.
template <class Visit>
void forEachFrame(const std::string& path, const std::vector<cv::Mat>& pages, const Visit& visit)
{
    for (size_t page = 0; page < pages.size(); ++page)
        visit(pages[page], pages.size() > 1 ? path + ", page " + std::to_string(page + 1) : path);
    if (!pages.empty())
        return;
    cv::VideoCapture video(path);
    int count = 0;
    for (cv::Mat image; video.read(image); image.release())
        visit(image, path + ", frame " + std::to_string(++count));
    if (count == 0)
        fail(path, "OpenCV cannot decode it as an image or as a video");
}

std::string describe(const cv::Mat& image)
{
    return std::format("{}x{} {}", image.cols, image.rows, cv::typeToString(image.type()));
}

} // namespace

std::vector<std::string> listFiles(const std::vector<std::string>& inputs)
{
    std::vector<std::string> files;
    for (const std::string& input : inputs) {
        const auto found = fs::is_directory(input)
                               ? imagesIn(input)
                               : (extensionOf(input) == ".txt" ? pathsListedIn(input) : std::vector{input});
        if (found.empty())
            fail(input, "it holds no images");
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

Frames readFrames(const std::vector<std::string>& files, int every, const std::function<void(const cv::Mat&)>& onFirst)
{
    const size_t mostBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 3 * 2;
    Frames frames;
    Progress progress;
    size_t seen = 0;
    const auto decode = [&](size_t file) { return pagesOf(files[file]); };
    pipeline(files.size(), decode, [&](size_t file, auto& decoded) {
        forEachFrame(files[file], decoded.get(), [&](const cv::Mat& image, const std::string& name) {
            progress.report(std::format("Reading file {} of {}: {}", file + 1, files.size(), name));
            if (seen++ % every != 0)
                return;
            if (frames.images.empty())
                onFirst(image);
            else if (describe(image) != describe(frames.images[0]))
                fail(name, "its size and type are " + describe(image) + ", but those of '" + frames.names[0] +
                               "' are " + describe(frames.images[0]));
            if ((frames.images.size() + 1) * image.total() * image.elemSize() > mostBytes)
                fail(name, "the frames up to here fill two thirds of this machine's memory; thin them with --every");
            frames.images.push_back(image);
            frames.names.push_back(name);
        });
    });
    return frames;
}

} // namespace sample
