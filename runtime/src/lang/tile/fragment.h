// A warp's loads of fragments, and its multiply. "Outer" is a row of the left side or a column of the right, and
// "depth" is in bytes along the axis that is summed over. Of 8 outers by 16 bytes, each lane has one word.

namespace ws::tile {

constexpr u32 STEP_BYTES = 32;

template <class T> constexpr bool is_f16 = requires { requires T::FRACTION_BITS == 10; };
template <class T> constexpr bool is_bf16 = requires { requires T::FRACTION_BITS == 7; };

template <class T, usize N, class F>
WS_FN Array<T, N> unrolled(F element) {
  Array<T, N> all;
#pragma unroll
  for (usize i = 0; i < N; i++) all.items[i] = element(i);
  return all;
}

template <class T, class S, class F>
WS_FN Array<T, 2> cast_pair(S a, S b, F otherwise) {
#if __CUDA_ARCH__ >= 800
  if constexpr (is_same<S, f32> && (is_f16<T> || is_bf16<T>)) {
    u32 word;
    if constexpr (is_f16<T>) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(b), "f"(a));
    else asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(b), "f"(a));
    return bit_cast<Array<T, 2>>(word);
  } else
#endif
    return otherwise();
}

// A lane that is gone would leave any address in its register.
WS_FN void expect_whole_warp(Site site) {
  if (warp::present(site) != warp::ALL) fail(site, "all 32 lanes of the warp must make this call, but some have returned");
}

// Loads the 16 outers by 32 bytes from this corner on. Words 1 and 3 are those of the later outers in a left
// side, and of the later bytes in a right one.
template <bool IS_LEFT, class View>
WS_FN void load_square(u32* words, const View& view, u32 outer, u32 depth) {
  using T = Bare<decltype(*view.elements.data)>;
  const u8* tile = (const u8*)view.elements.data;
  bool is_along_depth = view.is_row_major == IS_LEFT;
  auto outer_of = [&](u32 word) { return outer + 8 * (IS_LEFT ? word % 2 : word / 2); };
  auto depth_of = [&](u32 word) { return depth + 16 * (IS_LEFT ? word / 2 : word % 2); };
#ifdef __CUDACC__
  u32 start = __cvta_generic_to_shared(tile), word = warp::lane() / 8, line = warp::lane() % 8;
#define WS_LOAD_MATRICES(how, at)                                                        \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "r"(start + at) : "memory"); \
  return
  if (is_along_depth) { WS_LOAD_MATRICES("", offset(view, outer_of(word) + line, depth_of(word))); }
  if constexpr (sizeof(T) == 2) { WS_LOAD_MATRICES(".trans", offset(view, depth_of(word) / 2 + line, outer_of(word) * 2)); }
#endif
#pragma unroll
  for (u32 word = 0; word < 4; word++) {
    u32 own_outer = outer_of(word) + warp::lane() / 4, own_depth = depth_of(word) + warp::lane() % 4 * 4;
    words[word] = bit_cast<u32>(unrolled<T, 4 / sizeof(T)>([&](u32 i) {
      return *(const T*)(tile + (is_along_depth ? offset(view, own_outer, own_depth + i * sizeof(T))
                                                : offset(view, own_depth / sizeof(T) + i, own_outer * sizeof(T))));
    }));
  }
}

template <bool IS_LEFT, usize WORDS, class View>
WS_FN Array<u32, WORDS> load_side(const View& view, u32 outers, u32 steps, Site site) {
  expect_whole_warp(site);
  expect_shared(view.elements.data, site);
  Array<u32, WORDS> words{};
#pragma unroll
  for (u32 square = 0; square < WORDS / 4; square++) {
    u32 step = square / (outers / 16);
    if (step < steps) load_square<IS_LEFT>(words.items + 4 * square, view, square % (outers / 16) * 16, step * STEP_BYTES);
  }
  return words;
}

template <usize DEPTH, class View>
WS_FN Array<u32, DEPTH> load_a(const View& view, u32 steps, Site site) { return load_side<true, DEPTH>(view, 16, steps, site); }

template <usize COLUMNS, class View>
WS_FN Array<u32, COLUMNS> load_b(const View& view, u32 steps, Site site) { return load_side<false, COLUMNS>(view, COLUMNS, steps, site); }

#ifdef __CUDACC__

template <class T, class S, usize DEPTH, usize COLUMNS>
WS_FN Unit multiply(Array<S, COLUMNS>& sums, const Array<u32, DEPTH>& left, const Array<u32, COLUMNS>& right, Site) {
#pragma unroll
  for (u32 step = 0; step < DEPTH * sizeof(T) / STEP_BYTES; step++) {
#pragma unroll
    for (u32 block = 0; block < COLUMNS / 8; block++) {
      S* d = sums.items + 4 * block;
      const u32 *a = left.items + 4 * step, *b = right.items + step * COLUMNS / 4 + 2 * block;
#define WS_MMA(depth, types, sum)                                                                                        \
  asm volatile("mma.sync.aligned.m16n8k" depth ".row.col." types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : sum(d[0]), sum(d[1]), sum(d[2]), sum(d[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
      if constexpr (is_f16<T>) WS_MMA("16", "f32.f16.f16.f32", "+f");
      else if constexpr (is_bf16<T>) WS_MMA("16", "f32.bf16.bf16.f32", "+f");
      else if constexpr (sizeof(T) == 4) WS_MMA("8", "f32.tf32.tf32.f32", "+f");
      else WS_MMA("32", "s32.s8.s8.s32", "+r");
    }
  }
  return {};
}

#else

// The element at these bytes, as a tensor core takes it.
template <class T, class S>
WS_UNSEEN inline S widened(const u8* bytes) {
  if constexpr (sizeof(T) == 1) return i8(*bytes);
  else if constexpr (sizeof(T) == 2) return T{*(const u16*)bytes}.to_f32();
  else return bit_cast<f32>(*(const u32*)bytes & ~0x1fffu);
}

// Gathers an outer from the registers of the four lanes that have it. `word` is the first of each step's two.
template <class T, class S, usize DEPTH, class Word>
WS_UNSEEN inline Array<S, DEPTH> gather(const u32* const (&registers)[32], u32 outer, Word word, u32 to_second) {
  Array<S, DEPTH> line;
  for (u32 i = 0, depth = 0; i < DEPTH; i++, depth += sizeof(T)) {
    const u32* lane = registers[outer % 8 * 4 + depth % 16 / 4];
    line.items[i] = widened<T, S>((const u8*)&lane[word(depth / STEP_BYTES) + depth / 16 % 2 * to_second] + depth % 4);
  }
  return line;
}

// Where each lane has these words. They stay there until the next meeting.
struct Lanes { const u32* words[32]; };
WS_FN Lanes lanes(const u32* own, Site site) {
  const Meeting& meeting = warp::meet(u64(own), site);
  Lanes all;
  for (u32 lane = 0; lane < 32; lane++) all.words[lane] = (const u32*)meeting.values[lane];
  return all;
}

// This lane's two rows of a left side.
template <class T, class S, usize DEPTH>
WS_FN Array<Array<S, DEPTH>, 2> own_rows(const Array<u32, DEPTH>& left, Site site) {
  expect_whole_warp(site);
  Lanes all = lanes(left.items, site);
  auto rows = unrolled<Array<S, DEPTH>, 2>([&](u32 row) {
    return gather<T, S, DEPTH>(all.words, warp::lane() / 4, [&](u32 step) { return 4 * step + row; }, 2);
  });
  warp::meet(0, site);
  return rows;
}

// Adds the products of this lane's rows with its columns, which `column` gives by their numbers.
template <class S, usize DEPTH, usize COLUMNS, class Column>
WS_FN void add_products(Array<S, COLUMNS>& sums, const Array<Array<S, DEPTH>, 2>& rows, Column column) {
  for (u32 i = 0; i < COLUMNS / 4; i++) {
    Array<S, DEPTH> right = column(i / 2 * 8 + warp::lane() % 4 * 2 + i % 2);
    [&]() WS_UNSEEN {
      S &upper = sums.items[i / 2 * 4 + i % 2], &lower = (&upper)[2];
      S a = upper, b = lower;
      for (u32 k = 0; k < DEPTH; k++) a += rows.items[0].items[k] * right.items[k], b += rows.items[1].items[k] * right.items[k];
      upper = a, lower = b;
    }();
  }
}

template <class T, class S, usize DEPTH, usize COLUMNS>
WS_FN Unit multiply(Array<S, COLUMNS>& sums, const Array<u32, DEPTH>& left, const Array<u32, COLUMNS>& right, Site site) {
  auto rows = own_rows<T, S>(left, site);
  Lanes all = lanes(right.items, site);
  add_products(sums, rows, [&](u32 column) {
    return gather<T, S, DEPTH>(all.words, column, [&](u32 step) { return step * COLUMNS / 4 + column / 8 * 2; }, 1);
  });
  warp::meet(0, site);
  return {};
}

#endif

}  // namespace ws::tile

