#include "arguments.hpp"

#include <getopt.h>

#include <cstdlib>
#include <filesystem>
#include <print>
#include <stdexcept>

#include <opencv2/core/utils/logger.hpp>

#include "files.hpp"

namespace sample {

double Arguments::number(const std::string& option, double fallback) const
{
    if (!has(option))
        return fallback;
    const std::string& text = options.at(option);
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != '\0')
        throw std::runtime_error("--" + option + " must be a number, but is '" + text + "'");
    return value;
}

int run(int argc, char** argv, const char* help, const std::function<void(const Arguments&)>& body,
        std::vector<std::string> options)
{
    constexpr int kUsageError = 2;
    const std::string program = std::filesystem::path(argv[0]).filename();
    std::vector<option> table{{"output", required_argument, nullptr, 'o'}, {"help", no_argument, nullptr, 'h'}};
    for (std::string& name : options) {
        const bool takesValue = name.back() == '=';
        if (takesValue)
            name.pop_back();
        table.push_back({name.c_str(), takesValue ? required_argument : no_argument, nullptr, 0});
    }
    table.push_back({});

    Arguments arguments;
    for (int flag = 0, found = 0; (flag = getopt_long(argc, argv, "o:h", table.data(), &found)) != -1;) {
        if (flag == 'o') {
            arguments.output = optarg;
        } else if (flag == 0) {
            arguments.options[table[found].name] = optarg != nullptr ? optarg : "";
        } else {
            std::print(flag == 'h' ? stdout : stderr, "{}", help);
            return flag == 'h' ? 0 : kUsageError;
        }
    }
    arguments.inputs.assign(argv + optind, argv + argc);
    if (arguments.output.empty()) {
        std::print(stderr, "{}: -o OUTPUT is missing\n{}", program, help);
        return kUsageError;
    }

    // A file that fails is reported once, by name, below.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    try {
        refuseToOverwrite(arguments.inputs, arguments.output);
        body(arguments);
        return 0;
    } catch (const cv::Exception& error) {
        std::println(stderr, "{}: {}: {}", program, error.func, error.err);
    } catch (const std::exception& error) {
        std::println(stderr, "{}: {}", program, error.what());
    }
    return 1;
}

} // namespace sample
