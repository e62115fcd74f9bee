# cmake -DPAIRING=opencv,cuda_of_opencv,cuda,architecture -P
cmake_minimum_required(VERSION 4.4)
include(${CMAKE_CURRENT_LIST_DIR}/../modules/cudaimgstats/requirements.cmake)
string(REPLACE , ";" arguments ${PAIRING})
imgstats_require_pairing(${arguments})
message("is supported")
