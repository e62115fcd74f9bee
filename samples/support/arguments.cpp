#include "arguments.hpp"

#include <getopt.h>

#include <filesystem>
#include <iostream>

#include <opencv2/core/utils/logger.hpp>

#include "files.hpp"

namespace sample {

int run(int argc, char** argv, const char* help, const std::function<void(const Arguments&)>& body)
{
    constexpr int kUsageError = 2;
    const std::string program = std::filesystem::path(argv[0]).filename();
    const option options[] = {{"output", required_argument, nullptr, 'o'}, {"help", no_argument, nullptr, 'h'}, {}};
    Arguments arguments;
    for (int flag = 0; (flag = getopt_long(argc, argv, "o:h", options, nullptr)) != -1;) {
        if (flag != 'o') {
            (flag == 'h' ? std::cout : std::cerr) << help;
            return flag == 'h' ? 0 : kUsageError;
        }
        arguments.output = optarg;
    }
    arguments.inputs.assign(argv + optind, argv + argc);
    if (arguments.output.empty()) {
        std::cerr << program << ": -o OUTPUT is missing\n" << help;
        return kUsageError;
    }

    // A file that fails is reported once, by name, below.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    try {
        refuseToOverwrite(arguments.inputs, arguments.output);
        body(arguments);
        return 0;
    } catch (const cv::Exception& error) {
        std::cerr << program << ": " << error.func << ": " << error.err << '\n';
    } catch (const std::exception& error) {
        std::cerr << program << ": " << error.what() << '\n';
    }
    return 1;
}

} // namespace sample
