yoke_compile_without_sanitizers()
add_executable(yoke-cli devices.cpp environment.cpp explain.cpp main.cpp run.cpp sample_launch.cpp)
target_sources(yoke-cli PRIVATE
    output_file.cpp printable.cpp quantities.cpp
    compare/compare.cpp compare/counts.cpp compare/progress.cpp compare/results.cpp
    compare/supervisor.cpp)
target_link_libraries(yoke-cli PRIVATE yoke_core yoke_toolkit CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 and JSON take long to optimise, and here they run for microseconds.
set_source_files_properties(main.cpp compare/counts.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
add_dependencies(yoke-cli yoke)
