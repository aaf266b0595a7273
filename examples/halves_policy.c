/* A policy plug-in. Half of each launch goes out at once, by the members' speeds so far, and the
   rest waits in small chunks for whoever is free. */

#include <yoke/policy.h>

enum { max_members = 62, tail_chunks_each = 4 };

static double work_items[max_members];
static double seconds[max_members];

static double speed_of(const struct yoke_launch* launch, uint32_t member) {
    if (!launch->members[member].can_run) return 0;
    return (work_items[member] + 1) / (seconds[member] + 1e-9);
}

static uint32_t plan(const struct yoke_launch* launch, struct yoke_chunk* chunks,
                     uint32_t capacity) {
    double total = 0;
    for (uint32_t m = 0; m < launch->member_count; ++m) total += speed_of(launch, m);

    uint32_t count = 0;
    uint64_t next = 0;
    for (uint32_t m = 0; m < launch->member_count; ++m) {
        const uint64_t size = (uint64_t)((double)launch->slabs / 2 * speed_of(launch, m) / total);
        chunks[count++] = (struct yoke_chunk){.begin = next, .end = next + size, .member = m};
        next += size;
    }
    for (uint64_t left = tail_chunks_each * (uint64_t)launch->member_count;
         left > 0 && count < capacity; --left) {
        const uint64_t end = next + (launch->slabs - next) / left;
        chunks[count++] = (struct yoke_chunk){.begin = next, .end = end, .member = YOKE_ANY_MEMBER};
        next = end;
    }
    return count;
}

static void observe(const struct yoke_launch* launch, const struct yoke_chunk* chunks,
                    uint32_t count) {
    for (const struct yoke_chunk* chunk = chunks; chunk < chunks + count; ++chunk) {
        const double part = (double)(chunk->end - chunk->begin) / (double)launch->slabs;
        work_items[chunk->member] += part * (double)launch->work_items;
        seconds[chunk->member] += chunk->seconds;
    }
}

const struct yoke_policy yoke_policy_plugin = {YOKE_POLICY_VERSION, plan, observe, 0};
