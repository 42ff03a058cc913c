// Maths that stable Rust lacks.

namespace ws::special {

using num::narrow;
using num::widen;

#ifdef __CUDACC__
WS_MATHS(erf, erf) WS_MATHS(erfc, erfc) WS_MATHS(gamma, tgamma) WS_MATHS(ln_gamma, lgamma)
WS_MATHS(rsqrt, rsqrt)
#else
// Unlike `lgamma`, it writes no global variable.
extern "C" f64 lgamma_r(f64 x, int* sign);

// As on the host, every type computes in f64.
template <class T> WS_FN T erf(T x) { return num::convert<T>(__builtin_erf(widen(x))); }
template <class T> WS_FN T erfc(T x) { return num::convert<T>(__builtin_erfc(widen(x))); }
template <class T> WS_FN T gamma(T x) { return num::convert<T>(__builtin_tgamma(widen(x))); }
template <class T> WS_FN T rsqrt(T x) { return num::convert<T>(1 / __builtin_sqrt(widen(x))); }
template <class T>
WS_FN T ln_gamma(T x) {
  int sign;
  return num::convert<T>(lgamma_r(widen(x), &sign));
}
#endif

}  // namespace ws::special
