#include "clouds.hpp"

#include <array>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "files.hpp"

namespace sample {
namespace {

using Words = std::vector<std::string>;

//! Where x, y and z are in a point's record: in bytes, or in words of text.
struct Record {
    std::array<size_t, 3> offsets;
    size_t length;
};

Words wordsOf(const std::string& line)
{
    std::istringstream words(line);
    return {std::istream_iterator<std::string>(words), {}};
}

size_t numberIn(const std::string& word)
{
    return std::strtoul(word.c_str(), nullptr, 10);
}

std::vector<cv::Vec3f> readBinary(std::istream& file, const Record& record)
{
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    std::vector<cv::Vec3f> points(bytes.size() / record.length);
    for (size_t i = 0; i < points.size(); ++i)
        for (int axis = 0; axis < 3; ++axis)
            std::memcpy(&points[i][axis], &bytes[i * record.length + record.offsets[axis]], sizeof(float));
    return points;
}

std::vector<cv::Vec3f> readText(std::istream& file, const Record& record)
{
    std::vector<cv::Vec3f> points;
    for (std::string line; std::getline(file, line);) {
        const Words words = wordsOf(line);
        const auto at = [&](int axis) { return std::strtof(words[record.offsets[axis]].c_str(), nullptr); };
        if (words.size() == record.length)
            points.emplace_back(at(0), at(1), at(2));
    }
    return points;
}

std::vector<cv::Vec3f> readPcd(std::istream& file, const std::string& path)
{
    std::map<std::string, Words> header;
    for (std::string line; !header.contains("DATA") && std::getline(file, line);)
        if (const Words words = wordsOf(line); words.size() > 1)
            header[words[0]] = Words(words.begin() + 1, words.end());
    const Words& fields = header["FIELDS"];
    header.emplace("COUNT", Words(fields.size(), "1"));
    if (header["DATA"].empty() || header["POINTS"].empty() || header["SIZE"].size() != fields.size() ||
        header["TYPE"].size() != fields.size() || header["COUNT"].size() != fields.size())
        fail(path, "it has no whole PCD header");
    const std::string& form = header["DATA"][0];
    if (form != "binary" && form != "ascii")
        fail(path, "its data is " + form + ", and only binary and ascii can be read");

    Record record{};
    std::string found;
    for (size_t i = 0; i < fields.size(); ++i) {
        const size_t length = static_cast<uint16_t>(numberIn(header["COUNT"][i])) *
                              size_t{form == "binary" ? static_cast<uint8_t>(numberIn(header["SIZE"][i])) : 1U};
        const size_t axis = fields[i].size() == 1 ? std::string("xyz").find(fields[i]) : std::string::npos;
        if (axis != std::string::npos && length > 0 &&
            (form == "ascii" || header["TYPE"][i] + header["SIZE"][i] == "F4")) {
            record.offsets[axis] = record.length;
            found += fields[i];
        }
        record.length += length;
    }
    if (found.size() != 3)
        fail(path, "it lacks fields x, y and z of 32-bit floats");

    std::vector<cv::Vec3f> points = form == "binary" ? readBinary(file, record) : readText(file, record);
    const size_t promised = numberIn(header["POINTS"][0]);
    if (points.size() < promised)
        fail(path, std::format("it holds only {} of its {} points", points.size(), promised));
    points.resize(promised);
    return points;
}

} // namespace

cv::Mat readCloud(const std::string& path)
{
    requireReadable(path);
    std::ifstream file(path, std::ios::binary);
    const Record kitti{{0, 4, 8}, 16};
    const bool isKitti = extensionOf(path) == ".bin";
    const std::vector<cv::Vec3f> points = isKitti ? readBinary(file, kitti) : readPcd(file, path);
    if (isKitti && std::filesystem::file_size(path) % kitti.length != 0)
        fail(path, "its size is no multiple of a KITTI point's 16 bytes");
    if (points.empty())
        fail(path, "it holds no points");
    return cv::Mat(points, true).reshape(3, 1);
}

} // namespace sample
