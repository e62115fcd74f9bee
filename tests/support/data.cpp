#include "data.hpp"

#include <cstdlib>
#include <memory>
#include <stdexcept>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_HDR
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb_image.h>

namespace {

template <class Load>
cv::Mat decodeWith(const Load& load, const std::string& path, int depth)
{
    int width = 0;
    int height = 0;
    int channels = 0;
    const std::unique_ptr<void, void (*)(void*)> pixels(load(path.c_str(), &width, &height, &channels, 0),
                                                        stbi_image_free);
    if (pixels == nullptr)
        throw std::runtime_error(path + ": " + stbi_failure_reason());
    const cv::Mat decoded(height, width, CV_MAKETYPE(depth, channels), pixels.get());
    cv::Mat image = decoded.clone();
    if (channels >= 3)
        cv::mixChannels(decoded, image, std::vector<int>{0, 2, 2, 0});
    return image;
}

} // namespace

std::string shippedPath(const std::string& name)
{
    return IMGSTATS_DATA_DIR "/" + name;
}

std::string externalFolder()
{
    const char* folder = std::getenv("IMGSTATS_TEST_DATA");
    return folder != nullptr ? folder : "";
}

cv::Mat decode(const std::string& path)
{
    if (stbi_is_hdr(path.c_str()) != 0)
        return decodeWith(stbi_loadf, path, CV_32F);
    if (stbi_is_16_bit(path.c_str()) != 0)
        return decodeWith(stbi_load_16, path, CV_16U);
    return decodeWith(stbi_load, path, CV_8U);
}

int numberIn(const char* variable, int fallback)
{
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoi(text) : fallback;
}
