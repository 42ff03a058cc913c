// The operators of `Wrapping` and `NonZero`, whose operands may also be integers or references.

namespace ws::wrapper {

template <class T>
WS_FN auto number(const T& operand) {
  if constexpr (is_int<Bare<decltype(peel(operand))>>) return peel(operand);
  else return peel(operand)._0;
}

#define WS_OPERATOR(name, result)                                                         \
  template <class T, class U> WS_FN T name##_of(T a, U b, Site site) { return result; }   \
  template <class Result, class L, class R>                                               \
  WS_FN Result name(L left, R right, Site site) {                                         \
    return Result{name##_of(number(left), number(right), site)};                          \
  }                                                                                       \
  template <class Place, class R>                                                         \
  WS_FN Unit name##_assign(Ref<Place> place, R right, Site site) {                        \
    *place = wrapper::name<Place>(*place, right, site);                                   \
    return {};                                                                            \
  }
WS_OPERATOR(add, wrapping_add(a, b))
WS_OPERATOR(sub, wrapping_sub(a, b))
WS_OPERATOR(mul, wrapping_mul(a, b))
WS_OPERATOR(div, num::overflowing_div(a, b, site)._0)
WS_OPERATOR(rem, num::overflowing_rem(a, b, site)._0)
WS_OPERATOR(bit_and, T(a & b))
WS_OPERATOR(bit_or, T(a | b))
WS_OPERATOR(bit_xor, T(a ^ b))
WS_OPERATOR(shl, wrapping_shl(a, u32(b)))
WS_OPERATOR(shr, wrapping_shr(a, u32(b)))
#undef WS_OPERATOR

template <class T> WS_FN Option<NonZero<T>> if_nonzero(T x) { return {x != 0, {x}}; }

// An integer's result as that of a `NonZero`.
template <class T> WS_FN NonZero<T> nonzero(T x) { return {x}; }
template <class T> WS_FN Option<NonZero<T>> nonzero(Option<T> x) { return {x.is_some, {x.value}}; }
template <class T> WS_FN Tuple<NonZero<T>, bool> nonzero(Tuple<T, bool> x) { return {{x._0}, x._1}; }

}  // namespace ws::wrapper

