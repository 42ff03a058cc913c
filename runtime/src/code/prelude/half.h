// The `half` crate's f16 and bf16. As there, arithmetic is done in f32 and rounded back.

namespace ws {

// An inexact result is made odd, so that it cannot pass for a tie when it is rounded again.
WS_FN f32 to_odd_f32(f64 x) {
  f32 near = f32(x);
  if (near == x || x != x) return near;
  return bit_cast<f32>((bit_cast<u32>(near) - (x < 0 ? near < x : near > x)) | 1);
}

// Without an instruction for it, `half` drops the low 32 bits of an f64 and rounds the rest once.
WS_FN f32 high_half_to_odd_f32(f64 x) { return to_odd_f32(x != x ? x : bit_cast<f64>(bit_cast<u64>(x) >> 32 << 32)); }

struct f16 {
  static constexpr u32 FRACTION_BITS = 10;
  u16 bits;

  WS_FN f32 to_f32() const {
#ifdef __CUDACC__
    f32 x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
#else
    u32 magnitude = u32(bits & 0x7fff) << 13;
    // Scaling moves the exponent to f32's bias, and normalises a subnormal on the way.
    u32 wide = magnitude >= 0x0f800000 ? magnitude | 0x7f800000
                                       : bit_cast<u32>(bit_cast<f32>(magnitude) * 0x1p112f);
    return bit_cast<f32>(wide | u32(bits & 0x8000) << 16);
#endif
  }

  static WS_FN f16 from_f32(f32 x) {
#ifdef __CUDACC__
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return {bits};
#else
    u32 sign = bit_cast<u32>(x) >> 16 & 0x8000, magnitude = bit_cast<u32>(x) & 0x7fffffff;
    if (x != x) return {u16(sign | 0x7e00 | (magnitude >> 13 & 0x3ff))};
    if (magnitude >= 0x47800000) return {u16(sign | 0x7c00)};
    // The last place of 0.5f is f16's least subnormal, so the addition does the rounding.
    if (magnitude < 0x38800000)
      return {u16(sign | (bit_cast<u32>(bit_cast<f32>(magnitude) + 0.5f) & 0x7ff))};
    return {u16(sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13)};
#endif
  }

  static WS_FN f16 from_f64(f64 x) { return from_f32(WS_F16_FROM_F64(x)); }
};

struct bf16 {
  static constexpr u32 FRACTION_BITS = 7;
  u16 bits;

  WS_FN f32 to_f32() const { return bit_cast<f32>(u32(bits) << 16); }

  static WS_FN bf16 from_f32(f32 x) {
#if __CUDA_ARCH__ >= 800
    // The instruction for one value is slower.
    u32 pair;
    asm("cvt.rn.bf16x2.f32 %0, 0f00000000, %1;" : "=r"(pair) : "f"(x));
    return {u16(pair)};
#else
    u32 wide = bit_cast<u32>(x);
    return {u16(x != x ? wide >> 16 | 0x40 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16)};
#endif
  }

  static WS_FN bf16 from_f64(f64 x) { return from_f32(high_half_to_odd_f32(x)); }
};

template <class T> concept Half = is_one_of<T, f16, bf16>;

#define WS_HALF_ARITHMETIC(op) \
  template <Half T> WS_FN T operator op(T a, T b) { return T::from_f32(a.to_f32() op b.to_f32()); }
WS_HALF_ARITHMETIC(+) WS_HALF_ARITHMETIC(-) WS_HALF_ARITHMETIC(*) WS_HALF_ARITHMETIC(/)

#define WS_HALF_COMPARISON(op) \
  template <Half T> WS_FN bool operator op(T a, T b) { return a.to_f32() op b.to_f32(); }
WS_HALF_COMPARISON(==) WS_HALF_COMPARISON(!=) WS_HALF_COMPARISON(<)
WS_HALF_COMPARISON(<=) WS_HALF_COMPARISON(>) WS_HALF_COMPARISON(>=)

template <Half T> WS_FN T operator-(T x) { return {u16(x.bits ^ 0x8000)}; }
WS_FN f16 rem(f16 a, f16 b) { return f16::from_f32(rem(a.to_f32(), b.to_f32())); }
WS_FN bf16 rem(bf16 a, bf16 b) { return bf16::from_f32(rem(a.to_f32(), b.to_f32())); }

}  // namespace ws

