# cmake -DPAGES=... -DOUTPUT=... -P: makes a program of the C++ examples in Markdown pages.

set(program "#include \"names.hpp\"\n")
set(number 0)
foreach(page ${PAGES})
    file(READ ${page} text)
    while(text MATCHES "```cpp\n([^`]*)```(.*)")
        set(text "${CMAKE_MATCH_2}")
        string(REGEX REPLACE "#include <opencv2/cudaimgstats.hpp>" "" code "${CMAKE_MATCH_1}")
        math(EXPR number "${number} + 1")
        string(APPEND program "// ${page}\nstruct Example${number} : Names { void run(); };\n"
            "void Example${number}::run() {\n${code}}\n")
    endwhile()
endforeach()
if(number EQUAL 0)
    message(FATAL_ERROR "There are no examples in ${PAGES}")
endif()
file(WRITE ${OUTPUT} "${program}int main() {}\n")
