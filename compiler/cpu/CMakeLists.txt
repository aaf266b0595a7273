# The vectoriser uses it too.
yoke_library(yoke_memory_effects SOURCES memory_effects.cpp USES yoke_analysis)

yoke_library(yoke_cpu
    SOURCES
        barrier_regions.cpp
        carried_values.cpp
        coalesce_work_items.cpp
        combine_atomics.cpp
        generate_code.cpp
        group_function.cpp
        host_caches.cpp
        idle_work_items.cpp
        link_image.cpp
        local_memory.cpp
        pipeline.cpp
        prepare_kernel.cpp
        region_copy.cpp
        staging.cpp
        vector_stores.cpp
    USES yoke_analysis yoke_builtins yoke_vector yoke_llvm)
