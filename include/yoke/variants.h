/* cl_yoke_variants: operations that have their own kernels for each member of the Yoke device.
 * docs/variants.md explains it. Get the functions with clGetExtensionFunctionAddressForPlatform.
 * Any thread may call them, and none keeps a pointer that it is given. */
#ifndef YOKE_VARIANTS_H
#define YOKE_VARIANTS_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CL_YOKE_VARIANTS_EXTENSION_NAME "cl_yoke_variants"

/* ---- Members ---- */

/* Queries of a member, beside those of clGetDeviceInfo. */
#define CL_MEMBER_KIND_YOKE 0x59000000         /* cl_uint: one of the kinds below */
#define CL_MEMBER_NAME_YOKE 0x59000001         /* char[]: as in statistics and traces */
#define CL_MEMBER_IDENTITY_YOKE 0x59000002     /* char[]: equal for members that perform alike */
#define CL_MEMBER_IS_LEAD_YOKE 0x59000003      /* cl_bool */
#define CL_MEMBER_VECTOR_BYTES_YOKE 0x59000004 /* cl_uint: of the engine's registers, else 0 */

/* cl_double: its weight if the policy fixes the members' shares, and otherwise -1. */
#define CL_MEMBER_FIXED_WEIGHT_YOKE 0x59000005
#define CL_MEMBER_SLOWDOWN_YOKE 0x59000006 /* cl_double: as emulated, else 1 */

#define CL_MEMBER_ENGINE_YOKE 0 /* Yoke's CPU engine */
#define CL_MEMBER_CPU_YOKE 1    /* A driver's CPU device */
#define CL_MEMBER_GPU_YOKE 2
#define CL_MEMBER_OTHER_YOKE 3

/* Members are numbered from 0. There are at most 64. */
typedef cl_int(CL_API_CALL* clGetMemberCountYOKE_fn)(cl_device_id device, cl_uint* count);

typedef cl_int(CL_API_CALL* clGetMemberInfoYOKE_fn)(cl_device_id device, cl_uint member,
                                                    cl_device_info name, size_t capacity,
                                                    void* value, size_t* size);

/* ---- Operations ---- */

typedef struct cl_operation_yoke_object* cl_operation_yoke;

typedef struct cl_operand_yoke {
    const char* name;
    cl_bool is_written;
    /* 2, 4 or 8 if it holds floating-point numbers of that size, for --verify. Otherwise 0. */
    cl_uint float_bytes;
} cl_operand_yoke;

#define CL_LANGUAGE_PORTABLE_YOKE 0      /* OpenCL C, built as clBuildProgram would */
#define CL_LANGUAGE_DRIVER_SOURCE_YOKE 1 /* Source that the member's driver gets unchanged */
#define CL_LANGUAGE_DRIVER_BINARY_YOKE 2 /* For clCreateProgramWithBinary, as PTX is */

typedef struct cl_variant_kernel_yoke {
    cl_uint language;
    const char* text;
    size_t text_bytes;
    const char* options; /* May be null. */
    const char* name;
    size_t local_size[3];
} cl_variant_kernel_yoke;

typedef struct cl_variant_yoke {
    cl_ulong members; /* Bit i is set if it suits member i. */
    cl_uint kernel_count;
    const cl_variant_kernel_yoke* kernels;
} cl_variant_yoke;

/* A member uses the first variant that suits it and that it can build. Nothing is built yet. */
typedef cl_operation_yoke(CL_API_CALL* clCreateOperationYOKE_fn)(
    cl_context context, const char* name, cl_uint operand_count, const cl_operand_yoke* operands,
    cl_uint variant_count, const cl_variant_yoke* variants, cl_int* error);

typedef cl_int(CL_API_CALL* clRetainOperationYOKE_fn)(cl_operation_yoke operation);
typedef cl_int(CL_API_CALL* clReleaseOperationYOKE_fn)(cl_operation_yoke operation);

/* ---- Calls ---- */

#define CL_NO_AXIS_YOKE 3

/* One dimension of an array. A count of 0 means that there is no such dimension. */
typedef struct cl_extent_yoke {
    cl_ulong count;
    cl_long stride_bytes;
    /* The axis of the grid that divides it, or CL_NO_AXIS_YOKE if every tile touches all of it. */
    cl_uint axis;
    /* Tile t touches the indices from t * per_tile up to (t + 1) * per_tile, that are below count.
     */
    cl_ulong per_tile;
    /* If not null, it touches those from bounds[2 * t] up to bounds[2 * t + 1] instead. */
    const cl_ulong* bounds;
} cl_extent_yoke;

#define CL_ACCESS_READ_YOKE 0
#define CL_ACCESS_UPDATE_YOKE 1    /* May read and may write. */
#define CL_ACCESS_OVERWRITE_YOKE 2 /* Writes every byte, and reads none before that. */

/* What tiles do to an array of up to three dimensions that lies in an operand. */
typedef struct cl_access_yoke {
    cl_uint operand;
    cl_uint mode;
    cl_ulong offset_bytes; /* Of the element whose indices are all 0. */
    cl_ulong element_bytes;
    cl_extent_yoke extents[3];
} cl_access_yoke;

#define CL_ARGUMENT_VALUE_YOKE 0
#define CL_ARGUMENT_OPERAND_YOKE 1
#define CL_ARGUMENT_SCRATCH_YOKE 2
/* A long8: the first tile along each axis in s0 to s2, and the one past the last in s4 to s6. */
#define CL_ARGUMENT_TILES_YOKE 3

typedef struct cl_argument_yoke {
    cl_uint kind;
    cl_uint index;     /* Of an operand or a scratch buffer. */
    const void* value; /* Of a value. */
    size_t value_bytes;
} cl_argument_yoke;

/* `groups` work-groups for every `tiles` tiles along `axis`, rounded up. With CL_NO_AXIS_YOKE it
 * is just `groups`. */
typedef struct cl_group_count_yoke {
    cl_uint axis;
    cl_ulong groups;
    cl_ulong tiles;
} cl_group_count_yoke;

/* A three-dimensional launch of one of the variant's kernels, with no global offset. */
typedef struct cl_step_yoke {
    cl_uint kernel;
    cl_group_count_yoke groups[3];
    cl_uint argument_count;
    const cl_argument_yoke* arguments;
    /* If not 0, it runs only for a box that has tile `only_tile - 1` of axis 0. Then give every
     * tile a step. */
    cl_ulong only_tile;
} cl_step_yoke;

/* `bytes` times the number of tiles along each axis i for which bit i of `axes` is set. Its first
 * contents are undefined. */
typedef struct cl_scratch_yoke {
    cl_ulong bytes;
    cl_uint axes;
} cl_scratch_yoke;

/* How a variant computes a box of tiles. */
typedef struct cl_sequence_yoke {
    cl_uint step_count;
    const cl_step_yoke* steps;
    cl_uint scratch_count;
    const cl_scratch_yoke* scratch;
    /* A larger box is cut, and the steps run for each part. 0 is no limit. */
    cl_ulong max_tiles[3];
} cl_sequence_yoke;

typedef struct cl_call_yoke {
    size_t struct_bytes; /* sizeof(cl_call_yoke) */
    cl_ulong tiles[3];
    /* Grows in proportion to the time that it takes, as a launch's number of work-items does. */
    cl_ulong work;
    const cl_mem* operands;            /* One for each of the operation's. */
    const cl_sequence_yoke* sequences; /* One for each of its variants. */
    cl_uint access_count;
    const cl_access_yoke* accesses;
    /* Null, to leave it to the policy. Otherwise how many tiles along `partition_axis` each member
     * takes, in the members' order. */
    const cl_ulong* partition;
    cl_uint partition_axis;
} cl_call_yoke;

typedef cl_int(CL_API_CALL* clEnqueueOperationYOKE_fn)(cl_command_queue queue,
                                                       cl_operation_yoke operation,
                                                       const cl_call_yoke* call, cl_uint wait_count,
                                                       const cl_event* wait_list, cl_event* event);

/* Divides tiles of equal work among the members, and writes a count for each to `partition`. It
 * goes by the policy, and by the times of the operation's calls that had a partition. */
typedef cl_int(CL_API_CALL* clGetPartitionYOKE_fn)(cl_operation_yoke operation, cl_ulong tiles,
                                                   cl_uint capacity, cl_ulong* partition);

#ifdef __cplusplus
}
#endif

#endif
