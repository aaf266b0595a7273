yoke_compile_without_sanitizers()
add_executable(yoke-cli devices.cpp environment.cpp explain.cpp main.cpp run.cpp sample_launch.cpp)
target_link_libraries(yoke-cli PRIVATE yoke_core CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 takes long to optimise, and runs for microseconds.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
add_dependencies(yoke-cli yoke)
