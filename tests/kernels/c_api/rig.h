// Holds a call on raw pointers to the call on tensors that does the same.
#ifndef RIG_H
#define RIG_H

#include "../movement/bench.h"
#include "c_api/asc_simd.h"

// Operands of 1 KB. The reference writes `want`, and each call under test writes `got`; both start out alike.
template <typename Dst, typename Src>
class Rig {
public:
    static constexpr uint32_t BYTES = 1024;
    const LocalTensor<Dst> want = Place<Dst>(0);
    const LocalTensor<Src> x = Place<Src>(1), y = Place<Src>(2);
    __ubuf__ Dst* const got = (__ubuf__ Dst*)get_imm(3 * BYTES);
    __ubuf__ Src* const a = (__ubuf__ Src*)x.GetPhyAddr();
    __ubuf__ Src* const b = (__ubuf__ Src*)y.GetPhyAddr();

    __aicore__ explicit Rig(Bench& bench) : bench(bench)
    {
        Seed(a, 0), Seed(b, 3), Seed((Dst*)Words(4), 5);
        Restore(0), Restore(3);
    }

    // After the reference has run: it must have changed something.
    __aicore__ void Wanted(int32_t line = __builtin_LINE()) const
    {
        PipeBarrier<PIPE_ALL>();
        bench.Expect(!std::equal(Words(0), Words(1), Words(4)), line);
    }

    // With no barrier, so that a `_sync` call which does not wait is a race.
    __aicore__ void Finished(int32_t line = __builtin_LINE()) const
    {
        for (uint32_t i = 0; i < BYTES / 8; ++i) bench.Expect(Words(3)[i] == Words(0)[i], line);
        Restore(3);
    }

    __aicore__ void Issued(int32_t line = __builtin_LINE()) const
    {
        PipeBarrier<PIPE_ALL>();
        Finished(line);
    }

    __aicore__ void Forget() const { Restore(0); }

private:
    template <typename T>
    __aicore__ static LocalTensor<T> Place(uint32_t index)
    {
        return LocalTensor<T>(TPosition::VECCALC, index * BYTES, BYTES * 8 / SizeOfBits<T>::value);
    }

    __aicore__ static __ubuf__ uint64_t* Words(uint32_t index) { return (__ubuf__ uint64_t*)get_imm(index * BYTES); }

    __aicore__ static void Restore(uint32_t index)
    {
        for (uint32_t i = 0; i < BYTES / 8; ++i) Words(index)[i] = Words(4)[i];
        PipeBarrier<PIPE_ALL>();
    }

    // Among the first values are ties and near ties of every narrower type, of both signs. Every fourth is alike in all operands.
    template <typename T>
    __aicore__ static void Seed(__ubuf__ T* to, uint32_t shift)
    {
        constexpr double EDGES[] = {2.5, -2.5, 3.5, 0.7, -0.7, 257, -259, 2049, -2051, 2050.7, 16777217, -16777219, 33554435};
        for (uint32_t i = 0; i < BYTES / sizeof(T); ++i) {
            const uint32_t at = i % 4 == 0 ? i : i + shift;
            const double value = at < 13 && (sizeof(T) > 2 || at < 10) ? EDGES[at] : Scattered(at);
            if constexpr (sizeof(T) == 1) {
                ((__ubuf__ uint8_t*)to)[i] = at * 37 % 256;
            } else if constexpr (std::is_integral_v<T>) {
                to[i] = static_cast<T>(static_cast<int64_t>(value));
            } else {
                to[i] = static_cast<T>(static_cast<float>(value));
            }
        }
    }

    Bench& bench;
};

// Each form's steps: 30 elements, or two repeats of 32 lanes with strides that all differ.
#define COUNT 30u
#define UNARY_STEPS 2, 1, 2, 9, 10
#define UNARY_PARAMS 32, 2, UnaryRepeatParams(1, 2, 9, 10)
#define BINARY_STEPS 2, 1, 2, 3, 9, 10, 4
#define BINARY_PARAMS 32, 2, BinaryRepeatParams(1, 2, 3, 9, 10, 4)

// A row of a table: the C API's name runs with a count; its `_sync` form and the intrinsic run with steps.
#define ROW(Dst, Src, SHAPE, Reference, TENSORS, POINTERS, intrinsic, name, name_sync) \
    [&] {                                                                              \
        const Rig<Dst, Src> r(bench);                                                  \
        Reference(r.want, SPREAD TENSORS, COUNT), r.Wanted();                          \
        name(r.got, SPREAD POINTERS, COUNT), r.Issued(), r.Forget();                   \
        Reference(r.want, SPREAD TENSORS, SHAPE##_PARAMS), r.Wanted();                 \
        name_sync(r.got, SPREAD POINTERS, SHAPE##_STEPS), r.Finished();                \
        intrinsic(r.got, SPREAD POINTERS, SHAPE##_STEPS), r.Issued();                  \
    }();
#define SPREAD(...) __VA_ARGS__

#endif
