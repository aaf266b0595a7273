cmake_minimum_required(VERSION 3.25)
project(Yoke VERSION 0.1.0 LANGUAGES C CXX)

option(YOKE_BUILD_TESTS "Build the tests" ON)
set(YOKE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(folder scheduler compiler runtime toolkit blas sparse algebra cli examples bench)
    add_subdirectory(${folder})
endforeach()

# Everything but the tests.
add_custom_target(programs)
add_dependencies(programs yoke-cli yoke-numerics yoke-clblast yoke-netlib
                          yoke-bench yoke-mixes yoke-planning yoke-workloads
                          example_heat example_mandelbrot example_saxpy
                          yoke-algebra-bench example_graphs example_points)

if(YOKE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
