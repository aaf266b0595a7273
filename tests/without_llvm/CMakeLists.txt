# For a build without LLVM, which may be for another processor: programs on PoCL.

set(YOKE_FULL_BUILD "${PROJECT_SOURCE_DIR}/build/release" CACHE PATH
    "A build for this machine with the compiler, to make summaries")
set(summaries "${CMAKE_CURRENT_BINARY_DIR}/summaries")
set(environment
    "YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/yoke" YOKE_VENDORS=libpocl.so.2
    "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl" POCL_WORK_GROUP_SPECIALIZATION=0)

add_test(NAME api_whole
    COMMAND yoke-cli run --members pocl:memory=private
            -- ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:api_tests>
            --gtest_filter=Buffers.*:SubBuffers.*:Events.*:UserEvents.*:Queues.*:*Transfer*)
set_tests_properties(api_whole PROPERTIES ENVIRONMENT "${environment}")

# Runs an example on two members. It must be right, and have that count of split launches.
function(yoke_example_test name example splits)
    add_test(NAME ${name}
        COMMAND yoke-cli run --members pocl,pocl --policy static --stats /dev/stdout ${ARGN}
                -- ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:example_${example}>)
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment}"
        PASS_REGULAR_EXPRESSION "\"split_launches\": *${splits}"
        FAIL_REGULAR_EXPRESSION "WRONG|failed|yoke: ")
endfunction()

foreach(example heat mandelbrot saxpy)
    yoke_example_test(${example}_whole ${example} 0)
    if(NOT EXISTS "${YOKE_FULL_BUILD}/bin/examples/${example}")
        message(STATUS "There is no full build, so ${example} is not tested with summaries")
        continue()
    endif()
    add_test(NAME ${example}_summaries
        COMMAND "${YOKE_FULL_BUILD}/bin/yoke" run --members cpu --summaries "${summaries}"
                --cache-size 0 -- "${YOKE_FULL_BUILD}/bin/examples/${example}")
    yoke_example_test(${example}_split ${example} [1-9] --summaries "${summaries}")
    set_tests_properties(${example}_summaries PROPERTIES FIXTURES_SETUP ${example})
    set_tests_properties(${example}_split PROPERTIES FIXTURES_REQUIRED ${example})
endforeach()
