find_program(YOKE_CLANG clang-16 REQUIRED)

# Compiles library/SOURCE for one scalar type, and adds the result to `bitcode_files`.
function(compile_scalar_library source type bits)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${type}.bc")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND ${YOKE_CLANG} --target=spir64 -cl-std=CL1.2 -cl-no-stdinc -O2 -fno-builtin -fwrapv
                -ffp-contract=off -fno-slp-vectorize -mllvm -inline-threshold=100000
                -Wall -Wno-bitwise-instead-of-logical -Werror
                -DT=${type} -DBITS=${bits} ${ARGN}
                -MD -MF "${output}.d" -emit-llvm -c -o "${output}"
                "${CMAKE_CURRENT_SOURCE_DIR}/library/${source}"
        DEPENDS "library/${source}"
        DEPFILE "${output}.d"
        VERBATIM)
    set(bitcode_files ${bitcode_files} "${output}" PARENT_SCOPE)
endfunction()

set(integer_types char short int long)
set(integer_bits 8 16 32 64)
foreach(type bits IN ZIP_LISTS integer_types integer_bits)
    compile_scalar_library(integer.cl ${type} ${bits} -DU=u${type} -DIS_SIGNED=1)
    compile_scalar_library(integer.cl u${type} ${bits} -DU=u${type} -DIS_SIGNED=0)
endforeach()
compile_scalar_library(half.cl half 16 -DU=ushort)
compile_scalar_library(floating.cl float 32 -DU=uint)
compile_scalar_library(floating.cl double 64 -DU=ulong)

set(bitcode_table "${CMAKE_CURRENT_BINARY_DIR}/embedded/scalar_libraries.inc")
add_custom_command(
    OUTPUT "${bitcode_table}"
    COMMAND ${CMAKE_COMMAND} "-DINPUTS=${bitcode_files}" "-DOUTPUT=${bitcode_table}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/EmbedBitcode.cmake"
    DEPENDS ${bitcode_files} EmbedBitcode.cmake
    VERBATIM)

yoke_library(yoke_builtins
    SOURCES
        group_builtins.cpp
        image_access.cpp
        lower_builtins.cpp
        lower_images.cpp
        pixel_codec.cpp
        scalar_library.cpp
        value_builtins.cpp
        vector_math.cpp
        "${bitcode_table}"
    USES yoke_analysis yoke_llvm)
target_include_directories(yoke_builtins PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
