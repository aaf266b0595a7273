# Compiles kernels/gemm_hopper.cl to PTX, and sets `hopper_ptx` to the file. Its sizes are those of
# `hopper_parameters` in tuning/gemm_parameters.hpp.

if(CMAKE_SCRIPT_MODE_FILE)
    # Clang 16 predates the target, but copies its instructions from the assembly statements. It also
    # has no way to promise the group's size, which bounds the registers.
    file(READ "${INPUT}" text)
    string(REGEX REPLACE "\\.version [0-9.]+" ".version 8.0" text "${text}")
    string(REGEX REPLACE "\\.target sm_[0-9]+" ".target sm_90a" text "${text}")
    string(REGEX REPLACE "(\\.entry [^)]*\\))" "\\1\n.reqntid 288, 1, 1" text "${text}")
    file(WRITE "${OUTPUT}" "${text}")
    return()
endif()

find_program(YOKE_CLANG clang-16 REQUIRED)
set(hopper_ptx "${CMAKE_CURRENT_BINARY_DIR}/gemm_hopper.ptx")
set(parts ptx_built_ins numbers views product core_mma_half gemm_tile)
list(TRANSFORM parts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/kernels/\\0.cl")
list(TRANSFORM parts PREPEND "-include" OUTPUT_VARIABLE includes)
set(definitions HALF=1 DOUBLE=0 COMPLEX=0 NVIDIA=90 STRUCTURED=1 UNIT_STEPS=0 BATCHED=0 SLICED=0
                ROWS=256 COLUMNS=128 DEPTH=64 ITEM_ROWS=256 ITEM_COLUMNS=16 STAGES=4 THREADS=256)
list(TRANSFORM definitions PREPEND "-D")
add_custom_command(
    OUTPUT "${hopper_ptx}"
    COMMAND "${YOKE_CLANG}" -x cl -cl-std=CL1.2 --target=nvptx64-nvidia-nvcl -march=sm_86 -nogpulib
            -O3 -Werror -S ${definitions} ${includes}
            "${CMAKE_CURRENT_SOURCE_DIR}/kernels/gemm_hopper.cl" -o "${hopper_ptx}.raw"
    COMMAND ${CMAKE_COMMAND} "-DINPUT=${hopper_ptx}.raw" "-DOUTPUT=${hopper_ptx}"
            -P "${CMAKE_CURRENT_LIST_FILE}"
    DEPENDS ${parts} kernels/gemm_hopper.cl "${CMAKE_CURRENT_LIST_FILE}"
    VERBATIM)
