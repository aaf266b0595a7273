#include "blas/operations/reduction.hpp"
#include "blas/operations/vector_maps.hpp"
#include "blas/routines/routine.hpp"

namespace yoke::blas::untyped {
namespace {

VectorMap checked_map(const Routine& routine, VectorMap::Kind kind, const VectorView& x,
                      Routine::Use x_use, const VectorView& y,
                      Routine::Use y_use = Routine::written) {
    VectorMap map{kind, routine.vector("x", x, x_use), routine.vector("y", y, y_use)};
    Routine::require_size("y", "elements", y.size, x.size);
    return map;
}

void reduce_to_real(const char* name, const On& on, Reduction::Kind kind, const VectorView& x,
                    ElementView result) {
    Routine::run(name, on, [&](Routine& routine) {
        const Reduction reduction{
            kind, routine.vector("x", x), {}, result, stored_real_bytes(on.precision)};
        routine.elements("result", result, 1, reduction.result_bytes);
        reduce(routine.chain, reduction);
    });
}

}  // namespace

void swap(const On& on, const VectorView& x, const VectorView& y) {
    Routine::run("swap", on, [&](Routine& routine) {
        map_vectors(routine.chain, checked_map(routine, VectorMap::swap, x, Routine::written, y));
    });
}

void scal(const On& on, Scalar alpha, const VectorView& x) {
    Routine::run("scal", on, [&](Routine& routine) {
        map_vectors(routine.chain, {.kind = VectorMap::scal,
                                    .x = routine.vector("x", x, Routine::written),
                                    .alpha = routine.scalar(alpha)});
    });
}

void copy(const On& on, const VectorView& x, const VectorView& y) {
    Routine::run("copy", on, [&](Routine& routine) {
        map_vectors(routine.chain, checked_map(routine, VectorMap::copy, x, Routine::read, y));
    });
}

void axpy(const On& on, Scalar alpha, const VectorView& x, const VectorView& y) {
    Routine::run("axpy", on, [&](Routine& routine) {
        VectorMap map = checked_map(routine, VectorMap::axpy, x, Routine::read, y);
        map.alpha = routine.scalar(alpha);
        if (map.alpha != 0.0) map_vectors(routine.chain, map);
    });
}

void axpy_batched(const On& on, const VectorView& x, const VectorView& y,
                  std::span<const AxpyEntry> batch) {
    Routine::run("axpy_batched", on, [&](Routine& routine) {
        Routine::require_count("batch", batch.size(), 0, Routine::max_batch);
        if (batch.empty()) return;
        VectorMap map{VectorMap::axpy};
        auto& [offsets, alphas, betas] = map.batch;
        map.x = routine.vector("x", x, Routine::read,
                               Routine::collect(batch, &AxpyEntry::x_offset, offsets[0]));
        map.y = routine.vector("y", y, Routine::written,
                               Routine::collect(batch, &AxpyEntry::y_offset, offsets[1]));
        Routine::require_size("y", "elements", y.size, x.size);
        for (const AxpyEntry& entry : batch) alphas.push_back(routine.scalar(entry.alpha));
        offsets[2].resize(batch.size());
        betas.resize(batch.size());
        map_vectors(routine.chain, map);
    });
}

void had(const On& on, Scalar alpha, const VectorView& x, const VectorView& y, Scalar beta,
         const VectorView& z) {
    Routine::run("had", on, [&](Routine& routine) {
        VectorMap map = checked_map(routine, VectorMap::had, x, Routine::read, y, Routine::read);
        map.z = routine.vector("z", z, Routine::written);
        Routine::require_size("z", "elements", z.size, x.size);
        map.alpha = routine.scalar(alpha);
        map.beta = routine.scalar(beta);
        map_vectors(routine.chain, map);
    });
}

void rot(const On& on, const VectorView& x, const VectorView& y, double c, Scalar s) {
    Routine::run("rot", on, [&](Routine& routine) {
        VectorMap map = checked_map(routine, VectorMap::rot, x, Routine::written, y);
        map.alpha = c;
        map.beta = routine.scalar(s);
        map_vectors(routine.chain, map);
    });
}

void rotm(const On& on, const VectorView& x, const VectorView& y, ElementView param) {
    Routine::run("rotm", on, [&](Routine& routine) {
        routine.require_real();
        VectorMap map = checked_map(routine, VectorMap::rotm, x, Routine::written, y);
        map.z = routine.vector("param", {param.buffer, 5, param.offset});
        map_vectors(routine.chain, map);
    });
}

void rotg(const On& on, ElementView a, ElementView b, ElementView c, ElementView s) {
    Routine::run("rotg", on, [&](Routine& routine) {
        routine.elements("a", a);
        routine.elements("b", b);
        routine.elements("c", c, 1, stored_real_bytes(on.precision));
        routine.elements("s", s);
        make_rotation(routine.chain, a, b, c, s);
    });
}

void rotmg(const On& on, ElementView d1, ElementView d2, ElementView x1, ElementView y1,
           ElementView param) {
    Routine::run("rotmg", on, [&](Routine& routine) {
        routine.require_real();
        routine.elements("d1", d1);
        routine.elements("d2", d2);
        routine.elements("x1", x1);
        routine.elements("y1", y1);
        routine.elements("param", param, 5);
        make_modified_rotation(routine.chain, d1, d2, x1, y1, param);
    });
}

void dot(const On& on, const VectorView& x, const VectorView& y, ElementView result) {
    Routine::run("dot", on, [&](Routine& routine) {
        const Reduction reduction{Reduction::dot, routine.vector("x", x), routine.vector("y", y),
                                  result, element_bytes(on.precision)};
        Routine::require_size("y", "elements", y.size, x.size);
        routine.elements("result", result);
        reduce(routine.chain, reduction);
    });
}

void nrm2(const On& on, const VectorView& x, ElementView result) {
    reduce_to_real("nrm2", on, Reduction::nrm2, x, result);
}

void asum(const On& on, const VectorView& x, ElementView result) {
    reduce_to_real("asum", on, Reduction::asum, x, result);
}

void sum(const On& on, const VectorView& x, ElementView result) {
    reduce_to_real("sum", on, Reduction::sum, x, result);
}

void find(const On& on, Extreme extreme, const VectorView& x, ElementView result,
          Index result_bytes) {
    Routine::run("find", on, [&](Routine& routine) {
        const int which = static_cast<int>(extreme);
        Routine::require_count("extreme", which, 0, static_cast<Index>(Extreme::min));
        const VectorOperand elements = routine.vector("x", x);
        Routine::require(result_bytes == 8 || (result_bytes == 4 && x.size <= Index{1} << 32),
                         Error::Problem::size, "result",
                         "an index has 8 bytes, or 4 for a vector of up to 2^32 elements");
        routine.elements("result", result, 1, result_bytes);
        reduce(routine.chain, {static_cast<Reduction::Kind>(Reduction::amax + which),
                               elements,
                               {},
                               result,
                               result_bytes});
    });
}

}  // namespace yoke::blas::untyped
