find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# A GoogleTest program, built into tests/ of the build folder.
function(yoke_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_executable(${name} ${arg_SOURCES})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    # Optimising test bodies takes longer than running them.
    target_compile_options(${name} PRIVATE -O0)
endfunction()

# A GoogleTest program that CTest runs as one test, with RapidCheck's seed fixed.
function(yoke_test name)
    yoke_test_program(${name} ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
endfunction()

set(numerics_environment
    "YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/yoke"
    "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl"
    "YOKE_TUNING=${PROJECT_BINARY_DIR}/no-tuning.json")

set(folders scheduler compiler analysis builtins vector cpu runtime api blas_core blas market sparse
            algebra programs apps fuzz)
if(NOT YOKE_LLVM)
    set(folders scheduler runtime api without_llvm)
endif()
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} "-DSOURCE=${PROJECT_SOURCE_DIR}"
                             -P "${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake")
