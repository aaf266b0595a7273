# Helpers that declare Yoke's targets.

# A static library whose headers are included by their path from the project's root.
function(yoke_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# Under a sanitizer, compiles this folder as the release preset does, so that ccache shares the
# objects. It is for programs that only drive the instrumented code, and still links the run-time.
macro(yoke_compile_without_sanitizers)
    set(CMAKE_CXX_FLAGS_SANITIZE "${CMAKE_CXX_FLAGS_RELEASE}")
    get_directory_property(options COMPILE_OPTIONS)
    list(FILTER options EXCLUDE REGEX "sanitize")
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
endmacro()

# Makes each FILE usable in TARGET as a string literal:
#     const char* source =
#     #include "saxpy.cl.inc"
#         ;
function(yoke_embed target)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/embedded/${target}")
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file)
        cmake_path(GET file FILENAME name)
        add_custom_command(
            OUTPUT "${folder}/${name}.inc"
            COMMAND ${CMAKE_COMMAND} "-DINPUT=${file}" "-DOUTPUT=${folder}/${name}.inc"
                    -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
            DEPENDS "${file}" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
            VERBATIM)
        target_sources(${target} PRIVATE "${folder}/${name}.inc")
    endforeach()
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
