/* The interface for load-balancing policies that Yoke loads with --policy ./NAME.so.

   A launch that can be split is cut along one axis into slabs, each one work-group thick, and the
   policy deals them out in chunks. Yoke moves the data and keeps the result right whatever the
   plan. Calls come one at a time, on any thread, and must not call OpenCL. What they are passed
   lasts until they return. */
#ifndef YOKE_POLICY_H
#define YOKE_POLICY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define YOKE_POLICY_VERSION 1
#define YOKE_ANY_MEMBER UINT32_MAX

struct yoke_member {
    const char* name;
    double weight;    /* From --members. */
    double peak_rate; /* Lanes times clock: a guess, to rank members by. */
    uint32_t can_run; /* Zero if it must get no chunk of this launch. */
};

struct yoke_launch {
    const char* kernel;
    uint64_t work_items;
    uint64_t slabs;
    uint64_t groups_per_slab;
    uint32_t member_count; /* At most 62. Members keep their places throughout a run. */
    const struct yoke_member* members;
};

/* The slabs from `begin` up to, but not including, `end`. Each member takes, in the plan's order,
   the next chunk that is its own or anybody's. */
struct yoke_chunk {
    uint64_t begin;
    uint64_t end;
    uint32_t member; /* A place in the launch's members, or YOKE_ANY_MEMBER. */
    double seconds;  /* In a plan, a prediction or zero. Afterwards, the kernel's time. */
};

struct yoke_policy {
    uint32_t version; /* YOKE_POLICY_VERSION */

    /* Writes up to `capacity` chunks, which start as zeros, and returns how many. They must hold
       each slab once. Empty ones are ignored. */
    uint32_t (*plan)(const struct yoke_launch* launch, struct yoke_chunk* chunks,
                     uint32_t capacity);

    /* May be null. Tells what ran where, and for how long. Launches wait for their chunks if it is
       not null. */
    void (*observe)(const struct yoke_launch* launch, const struct yoke_chunk* chunks,
                    uint32_t count);

    /* May be null. Called first and once, with the text after the path's colon. Returns null, or a
       message that refuses the text. */
    const char* (*start)(const char* parameters);
};

/* Every plug-in defines this. */
__attribute__((visibility("default"))) extern const struct yoke_policy yoke_policy_plugin;

#ifdef __cplusplus
}
#endif

#endif
