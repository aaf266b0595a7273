# Language level, warnings, sanitizers and where the build's output goes.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions guard answers, so they stay on in every build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_SANITIZE "-O0 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")

add_compile_options(-Wall -Wextra -Werror)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Designated initialisers leave members at their defaults on purpose. GCC 12 reports the other
    # two falsely inside std::string and std::optional (GCC bugs 105329 and 80635).
    add_compile_options(-Wno-missing-field-initializers -Wno-restrict -Wno-maybe-uninitialized)
else()
    add_compile_options(-Wno-missing-field-initializers)
endif()

if(YOKE_SANITIZE)
    add_compile_options(-fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${YOKE_SANITIZE})
    if(YOKE_SANITIZE MATCHES "fuzzer")
        add_compile_options(-O1)
    endif()
endif()

find_program(YOKE_CCACHE ccache)
if(YOKE_CCACHE)
    # Relative paths let checkouts in different folders share one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        ${YOKE_CCACHE})
endif()

# bin/ and lib/ can be copied anywhere together, with any libraries that a machine lacks in lib/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/.." "$ORIGIN/../lib")
