cmake_minimum_required(VERSION 3.22)
project(w2v VERSION 1.1.0 DESCRIPTION "A fast word2vec trainer" LANGUAGES C CXX)

option(W2V_TESTS "Build the tests, the benchmarks and the GPU emulator" ON)
option(W2V_PYTHON "Build and install the Python package instead of the C++ one; pip sets this" OFF)
option(W2V_PORTABLE "Link for other distributions; scripts/release sets this" OFF)
option(W2V_WERROR "Treat warnings as errors" OFF)
option(W2V_FUZZ "Build the libFuzzer targets, with clang" OFF)
option(CMAKE_UNITY_BUILD "Compile each target as one file" ON)
set(W2V_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Libraries)
include(Compiler)
include(Cuda)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_package(ZLIB REQUIRED)

# All of the library but w2v_cuda, which the emulator builds its own way.
foreach(folder base io text model query plot parent corpus sgd backends neighbours train)
  add_subdirectory(src/${folder})
  list(APPEND w2v_components w2v_${folder})
endforeach()
add_subdirectory(src/backends/cuda)

add_library(w2v STATIC)
add_library(w2v::w2v ALIAS w2v)
target_include_directories(w2v PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(w2v PUBLIC cxx_std_20)
target_link_libraries(w2v PRIVATE ${w2v_components} w2v_cuda)

if(NOT SKBUILD) # a wheel has no w2v-mpi
  add_subdirectory(src/mpi)
endif()
add_subdirectory(src/cli)

if(W2V_PYTHON)
  add_subdirectory(python)
else()
  include(Install)
endif()

if(W2V_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
