// Rust's scalar types under their Rust names.

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using usize = u64;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using isize = i64;
using f32 = float;
using f64 = double;

#define WS_FN __device__ __forceinline__

namespace ws {

// Where in the Rust source a call was made. Both fields are constants wherever it is used.
struct Site {
  u32 id;
  bool overflow_checks = false;
};

}  // namespace ws

