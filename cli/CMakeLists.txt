yoke_compile_without_sanitizers()
add_executable(yoke-cli devices.cpp environment.cpp explain.cpp run.cpp sample_launch.cpp)
target_sources(yoke-cli PRIVATE
    output_file.cpp printable.cpp quantities.cpp
    compare/compare.cpp compare/progress.cpp compare/results.cpp compare/supervisor.cpp
    report/digest.cpp report/kernel_digest.cpp report/page.cpp report/report.cpp report/summary.cpp
    report/timeline.cpp simulate/described_machine.cpp simulate/recorded_kernels.cpp
    simulate/recorded_outlines.cpp simulate/recorded_run.cpp
    trace/object_stream.cpp trace/reader.cpp)
yoke_embed(yoke-cli report/page/page.html report/page/page.css report/page/common.js
           report/page/timeline.js report/page/charts.js report/page/page.js)
target_link_libraries(yoke-cli PRIVATE
    yoke_core yoke_toolkit CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 and JSON take long to optimise, and here they run for microseconds. These files come
# last, since the linker keeps the first copy of each template, and the trace reader needs its own.
target_sources(yoke-cli PRIVATE main.cpp compare/counts.cpp simulate/simulate.cpp)
set_source_files_properties(main.cpp compare/counts.cpp simulate/simulate.cpp
    PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
add_dependencies(yoke-cli yoke yoke-tune)
