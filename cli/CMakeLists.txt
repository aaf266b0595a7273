yoke_compile_without_sanitizers()
yoke_library(yoke_cli_text SOURCES output_file.cpp printable.cpp quantities.cpp USES yoke_toolkit fmt::fmt)

add_executable(yoke-cli devices.cpp environment.cpp explain.cpp run.cpp sample_launch.cpp)
target_sources(yoke-cli PRIVATE
    compare/compare.cpp compare/progress.cpp compare/results.cpp compare/supervisor.cpp
    report/digest.cpp report/kernel_digest.cpp report/page.cpp report/report.cpp report/summary.cpp
    report/timeline.cpp simulate/described_machine.cpp simulate/recorded_kernels.cpp
    simulate/recorded_outlines.cpp simulate/recorded_run.cpp
    trace/object_stream.cpp trace/reader.cpp)
yoke_embed(yoke-cli report/page/page.html report/page/page.css report/page/common.js
           report/page/timeline.js report/page/charts.js report/page/page.js)
target_link_libraries(yoke-cli PRIVATE
    yoke_core yoke_cli_text CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 and JSON take long to optimise, and here they run for microseconds. These files come
# last, since the linker keeps the first copy of each template, and the trace reader needs its own.
set(unoptimised cache.cpp main.cpp compare/counts.cpp doctor/doctor.cpp doctor/examination.cpp
                simulate/simulate.cpp)
target_sources(yoke-cli PRIVATE ${unoptimised})
set_source_files_properties(${unoptimised} PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
add_dependencies(yoke-cli yoke)

if(NOT YOKE_LLVM)
    return()
endif()

# The commands that link an OpenCL loader, which `yoke` itself must not need.
add_executable(yoke-numerics numerics/plot.cpp numerics/problem.cpp numerics/solve.cpp
                             numerics/spmv.cpp numerics/tune.cpp numerics/main.cpp)
target_link_libraries(yoke-numerics PRIVATE
    yoke-sparse yoke_sparse_core yoke_cli_text CLI11::CLI11)
set_source_files_properties(numerics/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(yoke-numerics PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/yoke")
