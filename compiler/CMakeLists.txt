# The parts that run inside the application. They never see LLVM.
add_subdirectory(summary)
add_subdirectory(client)
foreach(folder host native)
    add_subdirectory(${folder})
endforeach()

if(NOT YOKE_LLVM)
    return()
endif()

# Everything below is yoke-compile. It is slow to build and the libraries it calls carry no
# instrumentation, so every preset builds it alike and ccache shares the objects.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS_${build_type} "-O1")
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "sanitize")
    set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

# LLVM's own CMake package demands every tool and static library of the installation.
find_program(YOKE_LLVM_CONFIG llvm-config-16 REQUIRED)
execute_process(
    COMMAND ${YOKE_LLVM_CONFIG} --includedir --libdir
    OUTPUT_VARIABLE llvm_folders OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm_folders "${llvm_folders}")
list(GET llvm_folders 0 llvm_include_folder)
list(GET llvm_folders 1 llvm_library_folder)
find_library(YOKE_LLVM_LIBRARY LLVM-16 HINTS "${llvm_library_folder}" REQUIRED)
find_library(YOKE_CLANG_LIBRARY clang-cpp PATHS "${llvm_library_folder}" NO_DEFAULT_PATH REQUIRED)

add_library(yoke_llvm INTERFACE)
target_include_directories(yoke_llvm SYSTEM INTERFACE "${llvm_include_folder}")
target_link_libraries(yoke_llvm INTERFACE ${YOKE_LLVM_LIBRARY})
# GCC 12 reports this falsely in code inlined from LLVM's headers.
target_compile_options(yoke_llvm INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)

add_subdirectory(analysis)
foreach(folder builtins vector cpu)
    add_subdirectory(${folder})
endforeach()

find_file(YOKE_OPENCL_C_HEADER opencl-c-base.h
    PATHS "${llvm_library_folder}/clang/16/include" NO_DEFAULT_PATH REQUIRED)

add_executable(yoke-compile
    frontend/clang_session.cpp
    frontend/read_accesses.cpp
    frontend/read_outline.cpp
    frontend/read_symbols.cpp
    frontend/resolve_source.cpp
    client/file_snapshot.cpp
    client/protocol.cpp
    frontend/build_options.cpp
    frontend/build_program.cpp
    frontend/directives.cpp
    frontend/recording_files.cpp
    frontend/source_writer.cpp
    frontend/window_kernel.cpp
    keep_limits.cpp
    link/bindings.cpp
    link/join_units.cpp
    link/link_program.cpp
    main.cpp
    native/optional_passes.cpp
    rewrite/directive_markers.cpp
    rewrite/engine_needs.cpp
    rewrite/outline.cpp
    rewrite/parameters.cpp
    rewrite/portability.cpp
    rewrite/source_edits.cpp
    rewrite/source_lines.cpp
    rewrite/split_rewriter.cpp
    rewrite/unreached.cpp
    rewrite/window_rewriter.cpp)
yoke_embed(yoke-compile "${YOKE_OPENCL_C_HEADER}" rewrite/share_queries.cl rewrite/window_places.cl)
target_include_directories(yoke-compile PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(yoke-compile PRIVATE
    yoke_analysis yoke_cpu ${YOKE_CLANG_LIBRARY} yoke_llvm yoke_xxhash)
if(YOKE_SANITIZE)
    # yoke_summary is instrumented for the application's side. With its sources compiled in here,
    # the linker takes nothing from that archive.
    get_target_property(summary_sources yoke_summary SOURCES)
    list(TRANSFORM summary_sources PREPEND summary/)
    target_sources(yoke-compile PRIVATE ${summary_sources})
endif()
set_target_properties(yoke-compile PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/yoke")
