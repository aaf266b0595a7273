# Compiles kernels/gemm_hopper_*.cl to PTX, and lists the files in `hopper_ptx`. Their sizes are those
# of hopper_parameters() in tuning/gemm_parameters.hpp.

if(CMAKE_SCRIPT_MODE_FILE)
    # Clang 16 predates the target, but copies its instructions from the assembly statements. It also
    # has no way to promise the group's size, which bounds the registers.
    file(READ "${INPUT}" text)
    string(REGEX REPLACE "\\.version [0-9.]+" ".version 8.0" text "${text}")
    string(REGEX REPLACE "\\.target sm_[0-9]+" ".target sm_90a" text "${text}")
    string(REGEX REPLACE "(\\.entry [^)]*\\))" "\\1\n.reqntid ${GROUP}, 1, 1" text "${text}")
    file(WRITE "${OUTPUT}" "${text}")
    return()
endif()

find_program(YOKE_CLANG clang-16 REQUIRED)

# The further arguments are definitions.
function(add_hopper_kernel name core group)
    set(ptx "${CMAKE_CURRENT_BINARY_DIR}/gemm_hopper_${name}.ptx")
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/kernels/gemm_hopper_${core}.cl")
    set(parts ptx_built_ins numbers views product core_mma_${core} gemm_tile hopper_stages)
    list(TRANSFORM parts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/\\0.cl")
    list(TRANSFORM parts PREPEND "-include" OUTPUT_VARIABLE includes)
    set(definitions NVIDIA=90 STRUCTURED=1 UNIT_STEPS=0 BATCHED=0 SLICED=0 THREADS=256 ${ARGN})
    list(TRANSFORM definitions PREPEND "-D")
    add_custom_command(
        OUTPUT "${ptx}"
        COMMAND "${YOKE_CLANG}" -x cl -cl-std=CL1.2 --target=nvptx64-nvidia-nvcl -march=sm_86
                -nogpulib -O3 -Werror -S ${definitions} ${includes} "${source}" -o "${ptx}.raw"
        COMMAND ${CMAKE_COMMAND} "-DINPUT=${ptx}.raw" "-DOUTPUT=${ptx}" -DGROUP=${group}
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS ${parts} "${source}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        VERBATIM)
    set(hopper_ptx ${hopper_ptx} "${ptx}" PARENT_SCOPE)
endfunction()

add_hopper_kernel(half half 288 HALF=1 DOUBLE=0 COMPLEX=0
                  ROWS=256 COLUMNS=128 DEPTH=64 ITEM_ROWS=256 ITEM_COLUMNS=16 STAGES=4)
set(double_sizes HALF=0 DOUBLE=1 ROWS=128 COLUMNS=128 DEPTH=16 ITEM_ROWS=64 ITEM_COLUMNS=32 STAGES=6)
add_hopper_kernel(double double 256 COMPLEX=0 ${double_sizes})
add_hopper_kernel(complex double 256 COMPLEX=1 ${double_sizes})
