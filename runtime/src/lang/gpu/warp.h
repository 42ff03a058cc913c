// Operations among the lanes of a warp. Each names all lanes, of which a GPU waits only for those
// that exist and have not exited.

namespace ws::warp {

constexpr u32 ALL = ~0u;

enum class From { Lane, Xor, Up, Down };
enum class Reduce { Add, Min, Max, And, Or, Xor };

// Not from `%laneid`: NVRTC takes inline assembly to give every lane the same value, and would copy
// a loop for each side of a test on it, leaving the lanes to shuffle from different copies.
WS_FN u32 lane() { return thread_rank() % 32; }
WS_FN u32 lanes_below() { return (1u << lane()) - 1; }

// The lane that `me` reads.
template <From FROM>
WS_FN u32 source(u32 me, u32 n) {
  if constexpr (FROM == From::Lane) return n & 31;
  else if constexpr (FROM == From::Xor) return me ^ (n & 31);
  else if constexpr (FROM == From::Up) return n <= me ? me - n : me;
  else return n <= 31 - me ? me + n : me;
}

#ifdef __CUDACC__

WS_FN u32 lowest_lane(u32 mask) { return __ffs(mask) - 1; }
WS_FN Unit sync(Site) { __syncwarp(); return {}; }
WS_FN u32 ballot(bool vote, Site) { return __ballot_sync(ALL, vote); }
WS_FN bool any(bool vote, Site) { return __any_sync(ALL, vote); }
WS_FN bool all(bool vote, Site) { return __all_sync(ALL, vote); }
template <class Word> WS_FN u32 match_word(Word word, Site) { return __match_any_sync(ALL, word); }

// A ballot for each bit. Multiplying by numbers that the compiler cannot see keeps the complements off
// the unit which does all the rest. It also keeps the nibbles apart: ptxas would test seven bits at once,
// and can then fail for want of predicates.
WS_FN u32 match_byte(u32 value, Site) {
  u32 ones, same[8], peers;
  asm("{ .reg .b32 le, gt; mov.b32 le, %%lanemask_le; mov.b32 gt, %%lanemask_gt; or.b32 %0, le, gt; }" : "=r"(ones));
#pragma unroll
  for (u32 bit = 0; bit < 8; bit++) {
    asm volatile(
        "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1;"
        " @!set mad.lo.u32 %0, %0, %3, %3; }"
        : "=&r"(same[bit]) : "r"(bit < 4 ? value : value * (ones & 16)), "r"(bit < 4 ? 1 << bit : 16 << bit), "r"(ones));
  }
  peers = same[0] & same[1];
#pragma unroll
  for (u32 bit = 2; bit < 8; bit += 2) {
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(same[bit]), "r"(same[bit + 1]));
  }
  return peers;
}

using ShuffleWord = u32;

template <From FROM>
WS_FN u32 shuffle_word(u32 word, u32 n, Site) {
  // The instruction reads five bits of a distance. This test folds away for a constant one.
  u32 distance = n < 32 ? n : 0;
  if constexpr (FROM == From::Lane) return __shfl_sync(ALL, word, n);
  else if constexpr (FROM == From::Xor) return __shfl_xor_sync(ALL, word, n);
  else if constexpr (FROM == From::Up) return __shfl_up_sync(ALL, word, distance);
  else return __shfl_down_sync(ALL, word, distance);
}

#else

WS_FN u32 lowest_lane(u32 mask) { return __builtin_ctz(mask); }
WS_FN const Meeting& meet(u64 value, Site site) { return *stop(Stop::Warp, site.id, value).meeting; }
WS_FN Unit sync(Site site) { stop(Stop::WarpSync, site.id, 0); return {}; }

WS_UNSEEN inline u32 lanes_with(const Meeting& meeting, u64 value) {
  u32 mask = 0;
  for (u32 i = 0; i < 32; i++) mask |= u32(meeting.values[i] == value) << i;
  return mask & meeting.present;
}

WS_FN u32 ballot(bool vote, Site site) { return lanes_with(meet(vote, site), true); }
WS_FN bool any(bool vote, Site site) { return ballot(vote, site) != 0; }
WS_FN bool all(bool vote, Site site) { return ballot(!vote, site) == 0; }
WS_FN u32 match_word(u64 word, Site site) { return lanes_with(meet(word, site), word); }

WS_FN u32 match_byte(u32 value, Site site) { return match_word(value, site); }

using ShuffleWord = u64;

template <From FROM>
WS_FN u64 shuffle_word(u64 word, u32 n, Site site) {
  const Meeting& meeting = meet(word, site);
  u32 from = source<FROM>(lane(), n);
  // Conspicuous junk, so that code which relies on an absent lane fails here too.
  return meeting.present >> from & 1 ? meeting.values[from] : 0x5a5a5a5a5a5a5a5a;
}

#endif

WS_FN u32 present(Site site) { return ballot(true, site); }

// Whether any bits at all are a valid T.
template <class T> constexpr bool is_plain = is_int<T> || is_float<T>;
template <class T, usize N> constexpr bool is_plain<Array<T, N>> = is_plain<T>;
template <class... T> constexpr bool is_plain<Tuple<T...>> = (is_plain<T> && ...);

template <From FROM, class T>
WS_FN T shuffle_bits(T value, u32 n, Site site) {
  if constexpr (sizeof(T) % sizeof(ShuffleWord) == 0) {
    auto words = bit_cast<Array<ShuffleWord, sizeof(T) / sizeof(ShuffleWord)>>(value);
#pragma unroll
    for (auto& word : words.items) word = shuffle_word<FROM>(word, n, site);
    return bit_cast<T>(words);
  } else if constexpr (is_int<T>) {
    return T(shuffle_word<FROM>(ShuffleWord(value), n, site));
  } else {
    struct Padded { T value; u8 padding[sizeof(ShuffleWord) - sizeof(T) % sizeof(ShuffleWord)]; };
    return shuffle_bits<FROM>(Padded{value, {}}, n, site).value;
  }
}

template <From FROM, class T>
WS_FN T shuffle(T value, u32 n, Site site) {
  if constexpr (is_plain<T>) {
    return shuffle_bits<FROM>(value, n, site);
  } else {
    // An absent lane's junk might be no T at all, so a lane that would read one reads itself.
    u32 me = lane(), from = source<FROM>(me, n);
    return shuffle_bits<From::Lane>(value, present(site) >> from & 1 ? from : me, site);
  }
}

template <class T>
WS_FN u32 match_any(T value, Site site) {
  if constexpr (sizeof(T) <= 8) return match_word(Wrapping<T>(value), site);
  else return match_any(u64(value), site) & match_any(u64(value >> 64), site);
}

template <class T>
WS_FN bool match_all(T value, Site site) {
  u32 same = match_any(value, site);
  return same == present(site);
}

template <Reduce OP, class T>
WS_FN T combine(T a, T b) {
  if constexpr (OP == Reduce::Add && is_int<T>) return wrapping_add(a, b);
  else if constexpr (OP == Reduce::Add) return a + b;
  else if constexpr (OP == Reduce::Min) return a != a || b < a ? b : a;
  else if constexpr (OP == Reduce::Max) return a != a || a < b ? b : a;
  else if constexpr (OP == Reduce::And) return a & b;
  else if constexpr (OP == Reduce::Or) return a | b;
  else return a ^ b;
}

template <Reduce OP, class T>
WS_FN T reduce_by_shuffles(T value, Site site) {
  u32 lanes = present(site);
  if (lanes == ALL) {
#pragma unroll
    for (u32 mask = 16; mask; mask /= 2) value = combine<OP>(value, shuffle<From::Xor>(value, mask, site));
    return value;
  }
  T total = shuffle<From::Lane>(value, lowest_lane(lanes), site);
#pragma unroll 1
  while (lanes &= lanes - 1) total = combine<OP>(total, shuffle<From::Lane>(value, lowest_lane(lanes), site));
  return total;
}

template <class T> struct Half_ { using type = u32; };
template <> struct Half_<i64> { using type = i32; };
template <class T> using Half = typename Half_<T>::type;

template <Reduce OP, class T>
WS_FN T reduce(T value, Site site) {
#if __CUDA_ARCH__ >= 800
  if constexpr (is_int<T> && sizeof(T) <= 4) {
    if constexpr (OP == Reduce::Add) return T(__reduce_add_sync(ALL, u32(value)));
    else if constexpr (OP == Reduce::Min) return T(__reduce_min_sync(ALL, +value));
    else if constexpr (OP == Reduce::Max) return T(__reduce_max_sync(ALL, +value));
    else if constexpr (OP == Reduce::And) return T(__reduce_and_sync(ALL, u32(value)));
    else if constexpr (OP == Reduce::Or) return T(__reduce_or_sync(ALL, u32(value)));
    else return T(__reduce_xor_sync(ALL, u32(value)));
  } else if constexpr (is_int<T> && sizeof(T) == 8 && (OP == Reduce::Min || OP == Reduce::Max)) {
    // The upper halves decide, and the lanes that tie there compare their lower halves.
    auto upper = reduce<OP>(Half<T>(value >> 32), site);
    u32 loser = OP == Reduce::Min ? MAX<u32> : 0;
    return T(u64(upper) << 32 | reduce<OP>(value >> 32 == upper ? u32(value) : loser, site));
  } else if constexpr (is_int<T> && sizeof(T) == 8 && OP != Reduce::Add) {
    u64 upper = reduce<OP>(u32(value >> 32), site);
    return T(upper << 32 | reduce<OP>(u32(value), site));
  }
#elif !defined(__CUDACC__)
  // Floats take the GPU's path, for the order of their additions shows.
  if constexpr (is_int<T> && sizeof(T) <= 8) {
    const Meeting& meeting = meet(u64(value), site);
    for (u32 others = meeting.present & ~(1u << lane()); others; others &= others - 1) {
      value = combine<OP>(value, T(meeting.values[lowest_lane(others)]));
    }
    return value;
  }
#endif
  return reduce_by_shuffles<OP>(value, site);
}

}  // namespace ws::warp

