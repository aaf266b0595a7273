# A libFuzzer target for each parser. Outside the fuzz preset each is a test that replays its seeds.
# They name the sources that they need, to keep that preset's build small.

add_library(fuzz_replay OBJECT EXCLUDE_FROM_ALL replay.cpp)

function(yoke_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    list(TRANSFORM arg_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/")
    add_executable(fuzz_${name} ${name}.cpp ${arg_SOURCES})
    target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(fuzz_${name} PRIVATE ${arg_USES} yoke_opencl_headers fmt::fmt)
    set_target_properties(fuzz_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    if(YOKE_SANITIZE MATCHES "fuzzer")
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_compile_options(fuzz_${name} PRIVATE -O0)
        target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
        add_test(NAME fuzz_${name} COMMAND fuzz_${name} "${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name}")
    endif()
endfunction()

yoke_fuzzer(binaries SOURCES runtime/core/program_binary.cpp USES yoke_xxhash)
yoke_fuzzer(directives
    SOURCES compiler/rewrite/directive_markers.cpp compiler/rewrite/parameters.cpp
            compiler/rewrite/source_edits.cpp runtime/support/directive_file.cpp)
yoke_fuzzer(market USES yoke_market)
yoke_fuzzer(members SOURCES runtime/support/member_list.cpp runtime/support/quantity.cpp)
yoke_fuzzer(options
    SOURCES compiler/frontend/build_options.cpp runtime/support/policy_choice.cpp)
yoke_fuzzer(summaries
    SOURCES compiler/summary/access_model.cpp compiler/summary/kernel_summary.cpp USES yoke_xxhash)
yoke_fuzzer(traces
    SOURCES cli/trace/object_stream.cpp cli/trace/reader.cpp USES nlohmann_json::nlohmann_json)
