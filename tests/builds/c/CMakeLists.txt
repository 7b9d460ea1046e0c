cmake_minimum_required(VERSION 3.19)
project(area C CXX)

add_library(area SHARED area.c)
add_executable(main throws.cpp)
target_link_libraries(main area)
target_precompile_headers(main PRIVATE area.h)
