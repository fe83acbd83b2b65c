// Run-time choice of vector width, and prefetching: the two things Cython cannot say.
#pragma once
#include <cstdlib>

#if defined(__x86_64__) && defined(__GNUC__)
// OAC_VECTOR_BITS caps the width, so that one machine can test them all.
static inline int oac_vector_bits() {
    static const int bits = [] {
        const char* cap = std::getenv("OAC_VECTOR_BITS");
        const int most = cap ? std::atoi(cap) : 512;
        if (most >= 512 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
            return 512;
        return most >= 256 && __builtin_cpu_supports("avx2") ? 256 : 128;
    }();
    return bits;
}

// `flatten` inlines all that the kernel calls, so each copy is compiled whole for its width.
#define OAC_COPY(name, features)                                          \
    template <auto kernel, class... Arguments>                            \
    __attribute__((target(features), flatten, noinline)) static auto name(Arguments... arguments) { \
        return kernel(arguments...);                                      \
    }
OAC_COPY(oac_512, "avx512dq,avx512vl")
OAC_COPY(oac_256, "avx2")
OAC_COPY(oac_128, "sse2")

#define oac_vectorised(kernel, ...)                            \
    (oac_vector_bits() == 512   ? oac_512<kernel>(__VA_ARGS__) \
     : oac_vector_bits() == 256 ? oac_256<kernel>(__VA_ARGS__) \
                                : oac_128<kernel>(__VA_ARGS__))
#else
#define oac_vector_bits() 128
#define oac_vectorised(kernel, ...) kernel(__VA_ARGS__)
#endif

// Without the empty statement, gcc drops a loop that does nothing but prefetch.
template <int locality>
static inline void oac_prefetch(const void* address) {
    __builtin_prefetch(address, 0, locality);
    asm volatile("");
}
