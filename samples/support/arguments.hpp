#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sample {

struct Arguments {
    std::vector<std::string> inputs;
    std::string output;
};

//! Parses `INPUT... -o OUTPUT` and runs `body`. Returns the exit status, having printed any error.
int run(int argc, char** argv, const char* help, const std::function<void(const Arguments&)>& body);

} // namespace sample
