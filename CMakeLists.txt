cmake_minimum_required(VERSION 3.25)
project(Yoke VERSION 0.1.0 LANGUAGES C CXX)

option(YOKE_BUILD_TESTS "Build the tests" ON)
option(YOKE_LLVM "Build the compiler and the numerical libraries, which need Clang and LLVM" ON)
set(YOKE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

set(folders scheduler compiler runtime toolkit blas sparse algebra cli examples bench packaging)
if(NOT YOKE_LLVM)
    list(REMOVE_ITEM folders blas sparse algebra bench)
endif()
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()

# Everything but the tests.
add_custom_target(programs)
add_dependencies(programs yoke-cli example_heat example_mandelbrot example_saxpy)
if(YOKE_LLVM)
    add_dependencies(programs yoke-numerics yoke-clblast yoke-netlib
                              yoke-bench yoke-mixes yoke-planning yoke-workloads
                              yoke-algebra-bench example_graphs example_points)
endif()

if(YOKE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
