#include "blas/operations/vector_maps.hpp"

namespace yoke::blas {
namespace {

constexpr cl_uint read = CL_ACCESS_READ_YOKE;
constexpr cl_uint update = CL_ACCESS_UPDATE_YOKE;
constexpr cl_uint overwrite = CL_ACCESS_OVERWRITE_YOKE;

struct MapKind {
    const char* name;
    const char* macro;
    cl_uint x_mode;
    cl_uint y_mode;
};

/// In the order of `VectorMap::Kind`.
constexpr MapKind map_kinds[] = {
    {"blas_scal", "SCAL", update, read},   {"blas_copy", "COPY", read, overwrite},
    {"blas_swap", "SWAP", update, update}, {"blas_axpy", "AXPY", read, update},
    {"blas_had", "HAD", read, read},       {"blas_rot", "ROT", update, update},
    {"blas_rotm", "ROTM", update, update}};

void run_on_one_item(Chain& chain, Call& call, const char* kernel,
                     const std::vector<Argument>& arguments) {
    for (const Member& member : chain.members()) {
        const Program program(member, chain.precision(), {File::rotations});
        call.variants.push_back(
            {member.mask,
             {{program, kernel, {1, 1, 1}, {one_group, one_group, one_group}, arguments}}});
    }
    chain.enqueue(call);
}

}  // namespace

void map_vectors(Chain& chain, const VectorMap& map) {
    const Index size = map.x.size;
    if (size == 0) return;
    const Precision precision = chain.precision();
    const MapKind& kind = map_kinds[map.kind];
    const Index tile_size = std::min(size, vector_tile_size);
    const Index batch = std::max<Index>(map.batch.alphas.size(), 1);
    Call call{kind.name, {divided_up(size, tile_size), batch, 1}, size * batch};

    const Division by_tile{0, tile_size};
    const bool writes_z = map.kind == VectorMap::had;
    const cl_uint z_mode = !writes_z ? read : map.beta == 0.0 ? overwrite : update;
    const std::vector<Argument> arguments{
        Argument::tiles(),
        Argument::longs(size, tile_size),
        chain.scalar(map.alpha),
        chain.scalar(map.beta),
        use(call, "x", precision, kind.x_mode, map.x, by_tile, {1, map.batch.offsets[0]}),
        Argument::value(map.x.places),
        use(call, "y", precision, kind.y_mode, map.y, by_tile, {1, map.batch.offsets[1]}),
        Argument::value(map.y.places),
        use(call, "z", precision, z_mode, map.z, writes_z ? by_tile : Division{}),
        Argument::value(map.z.places),
        map.batch.add_to(call, chain, 1)};

    const bool has_unit_steps =
        map.x.places.step == 1 && map.y.places.step == 1 && map.z.places.step == 1;
    for (const Member& member : chain.members()) {
        const Index group = member.group_size(256);
        const Index items = member.is_cpu ? 1 : element_bytes(precision) < 4 ? 8 : 4;
        Program program(member, precision, {File::map_vectors}, false, has_unit_steps);
        program.define(kind.macro).define("BATCHED", !map.batch.empty());
        program.define("GROUP", group).define("ITEMS", items);
        call.variants.push_back(
            {member.mask,
             {{program,
               "map_vectors",
               {group, 1, 1},
               {groups_along(0, tile_size, group * items), groups_along(1), one_group},
               arguments}},
             {},
             {1 << 19, 1 << 15, 1}});
    }
    chain.enqueue(call);
}

void make_rotation(Chain& chain, ElementView a, ElementView b, ElementView c, ElementView s) {
    const Index bytes = element_bytes(chain.precision());
    const Index real = stored_real_bytes(chain.precision());
    Call call{"blas_rotg"};
    run_on_one_item(chain, call, "rotg",
                    {use_records(call, "a", update, a, bytes, real),
                     use_records(call, "b", update, b, bytes, real),
                     use_records(call, "c", overwrite, c, real, real),
                     use_records(call, "s", overwrite, s, bytes, real),
                     Argument::longs(a.offset, b.offset, c.offset, s.offset, 0, 0, 0, 0)});
}

void make_modified_rotation(Chain& chain, ElementView d1, ElementView d2, ElementView x1,
                            ElementView y1, ElementView param) {
    const Index bytes = element_bytes(chain.precision());
    Call call{"blas_rotmg"};
    run_on_one_item(
        chain, call, "rotmg",
        {use_records(call, "d1", update, d1, bytes, bytes),
         use_records(call, "d2", update, d2, bytes, bytes),
         use_records(call, "x1", update, x1, bytes, bytes),
         use_records(call, "y1", read, y1, bytes, bytes),
         use_records(call, "param", update, param, bytes, bytes, 5),
         Argument::longs(d1.offset, d2.offset, x1.offset, y1.offset, param.offset, 0, 0, 0)});
}

}  // namespace yoke::blas
