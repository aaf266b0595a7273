yoke_library(yoke_vector
    SOURCES
        choose_packet.cpp
        column_walks.cpp
        order_loops.cpp
        packet_control.cpp
        packet_instructions.cpp
        packet_memory.cpp
        packet_values.cpp
        progression.cpp
        shapes.cpp
        vectorise_kernel.cpp
        widen_masks.cpp
        working_copy.cpp
    USES yoke_memory_effects)
