// Instructions on two f16s or bf16s. Each function calls `otherwise` where the device lacks its own.

namespace ws::packed {

#ifdef __CUDACC__
constexpr int ARCH = __CUDA_ARCH__;
#else
constexpr int ARCH = 0;
#endif

// `bf16_from` is the first architecture that has the instruction for bf16.
#define WS_PACKED(instruction, bf16_from, operands, ...)                                 \
  constexpr bool IS_F16 = decltype(a.x)::FRACTION_BITS == 10;                            \
  if constexpr (ARCH < (IS_F16 ? 530 : bf16_from)) {                                     \
    return otherwise();                                                                  \
  } else {                                                                               \
    u32 bits;                                                                            \
    if constexpr (IS_F16) asm(instruction ".f16x2 " operands : "=r"(bits) : __VA_ARGS__); \
    else asm(instruction ".bf16x2 " operands : "=r"(bits) : __VA_ARGS__);                \
    return bit_cast<P>(bits);                                                            \
  }
#define WS_WORD(pair) "r"(bit_cast<u32>(pair))

// With `.rn`, the assembler fuses no two of these.
template <class P, class F>
WS_FN P add(P a, P b, F otherwise) { WS_PACKED("add.rn", 900, "%0, %1, %2;", WS_WORD(a), WS_WORD(b)) }
template <class P, class F>
WS_FN P sub(P a, P b, F otherwise) { WS_PACKED("sub.rn", 900, "%0, %1, %2;", WS_WORD(a), WS_WORD(b)) }
template <class P, class F>
WS_FN P mul(P a, P b, F otherwise) { WS_PACKED("mul.rn", 900, "%0, %1, %2;", WS_WORD(a), WS_WORD(b)) }

template <class P, class F>
WS_FN P mul_add(P a, P b, P c, F otherwise) {
  WS_PACKED("fma.rn", 800, "%0, %1, %2, %3;", WS_WORD(a), WS_WORD(b), WS_WORD(c))
}

}  // namespace ws::packed
