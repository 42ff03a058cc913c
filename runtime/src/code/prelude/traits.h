// Questions about types. NVRTC has no standard library.

namespace ws {

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;

template <class T> struct Bare_ { using type = T; };
template <class T> struct Bare_<T&> : Bare_<T> {};
template <class T> struct Bare_<T&&> : Bare_<T> {};
template <class T> struct Bare_<const T> : Bare_<T> {};
// T without C++'s references and const.
template <class T> using Bare = typename Bare_<T>::type;

template <int BYTES> struct Width;
template <> struct Width<1> { using Unsigned = u8; using Signed = i8; };
template <> struct Width<2> { using Unsigned = u16; using Signed = i16; };
template <> struct Width<4> { using Unsigned = u32; using Signed = i32; };
template <> struct Width<8> { using Unsigned = u64; using Signed = i64; };
template <> struct Width<16> { using Unsigned = u128; using Signed = i128; };
template <class T> using Unsigned = typename Width<sizeof(T)>::Unsigned;
template <class T> using Signed = typename Width<sizeof(T)>::Signed;
// An unsigned type for T's arithmetic, wide enough that C++ does not promote it to a signed int.
template <class T> using Wrapping = typename Width<(sizeof(T) < 4 ? 4 : sizeof(T))>::Unsigned;

template <class T, class... Set> constexpr bool is_one_of = (is_same<T, Set> || ...);
template <class T> constexpr bool is_signed = is_one_of<T, i8, i16, i32, i64, i128>;
template <class T> constexpr bool is_unsigned = is_one_of<T, u8, u16, u32, u64, u128>;
template <class T> constexpr bool is_int = is_signed<T> || is_unsigned<T>;
template <class T> constexpr bool is_float = is_one_of<T, f32, f64>;

template <class T> constexpr u32 BITS = 8 * sizeof(T);
template <class T> constexpr T MAX = T(Unsigned<T>(~Unsigned<T>(0)) >> is_signed<T>);
template <class T> constexpr T MIN = T(~MAX<T>);

template <class To, class From>
WS_FN constexpr To bit_cast(From x) { return __builtin_bit_cast(To, x); }

// Only for use inside decltype.
template <class T> __device__ T& lvalue();

}  // namespace ws

