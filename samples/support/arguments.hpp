#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace sample {

struct Arguments {
    std::vector<std::string> inputs;
    std::string output;
    std::map<std::string, std::string> options;

    bool has(const std::string& option) const { return options.contains(option); }
    double number(const std::string& option, double fallback) const;
};

/** Parses `INPUT... -o OUTPUT` and runs `body`. Returns the exit status, having printed any error. `options` are the
names of further long options, which end in '=' if they take a value. */
int run(int argc, char** argv, const char* help, const std::function<void(const Arguments&)>& body,
        std::vector<std::string> options = {});

} // namespace sample
