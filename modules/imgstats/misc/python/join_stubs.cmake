# Run at install time, before OpenCV installs its own type stubs: makes them lead to those of `package`.

if(package STREQUAL cuda)
    set(stub ${stubs}/cuda/__init__.pyi)
    set(line "from cv2.cuda._imgstats import *")
else()
    set(stub ${stubs}/__init__.pyi)
    set(line "from cv2 import imgstats as imgstats")
endif()

# OpenCV makes none without its module features, or in version 4 calib3d and features2d.
if(EXISTS ${stub})
    file(STRINGS ${stub} joined REGEX imgstats)
    if(NOT joined)
        file(APPEND ${stub} "\n${line}\n")
    endif()
endif()
