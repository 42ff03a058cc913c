// A warpgroup's multiply. Its left side is a view of a tile, or a fragment's words.

namespace ws::warpgroup {

using namespace tile;

template <class Side>
WS_FN void prepare(const Side& side, Site site) {
  if constexpr (!is_array<Side>) {
    expect_shared(side.elements.data, site);
    if (side.needs_fence) mbarrier::fence_async();
  }
}

#ifdef __CUDACC__

// A matrix descriptor for one step of the outers from this one on: its start, the distance between panels, that
// between groups of 8 lines, and the swizzle.
template <class View>
WS_FN u64 describe(const View& view, bool is_along_depth, u32 outer, u32 step) {
  constexpr u32 SIZE = sizeof(*view.elements.data);
  u32 line = view.line + (is_along_depth ? outer : step * STEP_BYTES / SIZE);
  u32 byte = view.place * SIZE + (is_along_depth ? step * STEP_BYTES : outer * SIZE);
  u32 within = (byte / PANEL_BYTES * view.lines + line) * PANEL_BYTES + byte % PANEL_BYTES;
  u32 start = mbarrier::address(view.elements.data) % (1 << 18) / 16, panels = is_along_depth ? 1 : view.lines * PANEL_BYTES / 16;
  return u64(1) << 62 | u64(8 * PANEL_BYTES / 16) << 32 | start + within / 16 + (panels << 16);
}

// The sums are the first operands, and the others' numbers follow theirs.
#define WS_TEN(tens) "%" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens "6, %" #tens "7, %" #tens "8, %" #tens "9, "
#define WS_NAMES_16 "%0, %1, %2, %3, %4, %5, %6, %7"
#define WS_NAMES_32 WS_TEN() "%10, %11, %12, %13, %14, %15"
#define WS_NAMES_64 WS_TEN() WS_TEN(1) WS_TEN(2) "%30, %31"
#define WS_NAMES_128 WS_TEN() WS_TEN(1) WS_TEN(2) WS_TEN(3) WS_TEN(4) WS_TEN(5) "%60, %61, %62, %63"
#define WS_NAMES_192 \
  WS_TEN() WS_TEN(1) WS_TEN(2) WS_TEN(3) WS_TEN(4) WS_TEN(5) WS_TEN(6) WS_TEN(7) WS_TEN(8) "%90, %91, %92, %93, %94, %95"
#define WS_NAMES_256                                                                                       \
  WS_TEN() WS_TEN(1) WS_TEN(2) WS_TEN(3) WS_TEN(4) WS_TEN(5) WS_TEN(6) WS_TEN(7) WS_TEN(8) WS_TEN(9) WS_TEN(10) \
  WS_TEN(11) "%120, %121, %122, %123, %124, %125, %126, %127"
#define WS_SUMS_16(c, i) c(d[i]), c(d[i + 1]), c(d[i + 2]), c(d[i + 3]), c(d[i + 4]), c(d[i + 5]), c(d[i + 6]), c(d[i + 7])
#define WS_SUMS_32(c, i) WS_SUMS_16(c, i), WS_SUMS_16(c, i + 8)
#define WS_SUMS_64(c, i) WS_SUMS_32(c, i), WS_SUMS_32(c, i + 16)
#define WS_SUMS_128(c, i) WS_SUMS_64(c, i), WS_SUMS_64(c, i + 32)
#define WS_SUMS_192(c, i) WS_SUMS_128(c, i), WS_SUMS_64(c, i + 64)
#define WS_SUMS_256(c, i) WS_SUMS_128(c, i), WS_SUMS_128(c, i + 64)

#define WS_WGMMA(N, kind, c, rest, ...) \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #N kind " {" WS_NAMES_##N "}, " rest ";" : WS_SUMS_##N(c, 0) : __VA_ARGS__ : "memory")
#define WS_BY_TYPE(N, sides, transposes, ...)                                                                \
  if constexpr (is_f16<T>) WS_WGMMA(N, "k16.f32.f16.f16", "+f", sides ", 1, 1, 1, " transposes, __VA_ARGS__); \
  else if constexpr (is_bf16<T>) WS_WGMMA(N, "k16.f32.bf16.bf16", "+f", sides ", 1, 1, 1, " transposes, __VA_ARGS__); \
  else if constexpr (sizeof(T) == 4) WS_WGMMA(N, "k8.f32.tf32.tf32", "+f", sides ", 1, 1, 1", __VA_ARGS__);  \
  else WS_WGMMA(N, "k32.s32.s8.s8", "+r", sides ", 1", __VA_ARGS__);
#define WS_INSTRUCTIONS(N, n0, n1, n2, n3, n4, n5)                                                           \
  template <class T, int TURN_A, int TURN_B, class S>                                                        \
  WS_FN void instruction(Columns<N>, S* d, u64 a, u64 b) {                                                   \
    WS_BY_TYPE(N, "%" #n0 ", %" #n1, "%" #n2 ", %" #n3, "l"(a), "l"(b), "n"(TURN_A), "n"(TURN_B))            \
  }                                                                                                          \
  template <class T, int, int TURN_B, class S>                                                               \
  WS_FN void instruction(Columns<N>, S* d, const u32* a, u64 b) {                                            \
    WS_BY_TYPE(N, "{%" #n0 ", %" #n1 ", %" #n2 ", %" #n3 "}, %" #n4, "%" #n5, "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(TURN_B)) \
  }

template <u32> struct Columns {};
WS_INSTRUCTIONS(16, 8, 9, 10, 11, 12, 13)
WS_INSTRUCTIONS(32, 16, 17, 18, 19, 20, 21)
WS_INSTRUCTIONS(64, 32, 33, 34, 35, 36, 37)
WS_INSTRUCTIONS(128, 64, 65, 66, 67, 68, 69)
WS_INSTRUCTIONS(192, 96, 97, 98, 99, 100, 101)
WS_INSTRUCTIONS(256, 128, 129, 130, 131, 132, 133)

// One step for the columns from FIRST on, in as few instructions as there are. The layouts fold away.
template <class T, u32 FIRST, u32 END, class S, class A, class B>
WS_FN void multiply_step(S* sums, A a, bool turns_a, const B& right, u32 step) {
  constexpr u32 LEFT = END - FIRST;
  constexpr u32 N = LEFT >= 256 ? 256 : LEFT >= 192 ? 192 : LEFT >= 128 ? 128 : LEFT >= 64 ? 64 : LEFT >= 32 ? 32 : 16;
  u64 b = describe(right, !right.is_row_major, FIRST, step);
  S* d = sums + FIRST / 2;
  if (turns_a && right.is_row_major) instruction<T, 1, 1>(Columns<N>{}, d, a, b);
  else if (turns_a) instruction<T, 1, 0>(Columns<N>{}, d, a, b);
  else if (right.is_row_major) instruction<T, 0, 1>(Columns<N>{}, d, a, b);
  else instruction<T, 0, 0>(Columns<N>{}, d, a, b);
  if constexpr (N < LEFT) multiply_step<T, FIRST + N, END>(sums, a, turns_a, right, step);
}

// Keeps the compiler from moving a use of these registers across the fence or the wait.
template <class S>
WS_FN void pin(S* registers, u32 count) {
#pragma unroll
  for (u32 i = 0; i < count; i++) {
    if constexpr (is_float<S>) asm volatile("" : "+f"(registers[i])::"memory");
    else asm volatile("" : "+r"(registers[i])::"memory");
  }
}

// Nothing else may touch the sums, or end the thread, until `finish`.
template <class T, usize DEPTH, class S, usize COLUMNS, class Left, class Right>
WS_FN void start(Array<S, COLUMNS>& sums, Left left, const Right& right, Site) {
  constexpr u32 STEPS = DEPTH * sizeof(T) / STEP_BYTES;
  if constexpr (is_array<Left>) pin(left.items, 4 * STEPS);
  pin(sums.items, COLUMNS / 2);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (u32 step = 0; step < STEPS; step++) {
    if constexpr (is_array<Left>) multiply_step<T, 0, COLUMNS>(sums.items, (const u32*)left.items + 4 * step, false, right, step);
    else multiply_step<T, 0, COLUMNS>(sums.items, describe(left, left.is_row_major, 0, step), !left.is_row_major, right, step);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

WS_FN void finish_all_but_last(Site) { asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory"); }

template <class S, usize COLUMNS>
WS_FN void finish(Array<S, COLUMNS>& sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums.items, COLUMNS / 2);
}

#else

template <class T, class S, usize DEPTH, class View>
WS_UNSEEN inline Array<S, DEPTH> read_outer(const View& view, bool is_along_depth, u32 outer) {
  Array<S, DEPTH> line;
  for (u32 i = 0; i < DEPTH; i++) {
    u32 place = view.place + (is_along_depth ? i : outer), at = view.line + (is_along_depth ? outer : i);
    line.items[i] = widened<T, S>((const u8*)view.elements.data + offset(view.lines, at, place * sizeof(T)));
  }
  return line;
}

// Each warp reads all of a side. Its lanes divide the report of that among them.
template <class T, class View>
WS_FN void report_reads(const View& view, u32 rows, u32 columns) {
#ifdef WS_CHECKING
  u32 lines = view.is_row_major ? rows : columns, in_line = rows * columns / lines * sizeof(T) / 16;
  for (u32 piece = warp::lane(); piece < lines * in_line; piece += 32) {
    WS_REPORT(Read, (const u8*)view.elements.data + offset(view, piece / in_line, piece % in_line * 16), 16);
  }
#endif
}

template <class T, usize DEPTH, class S, usize COLUMNS, class Left, class Right>
WS_FN void start(Array<S, COLUMNS>& sums, Left left, const Right& right, Site site) {
  Array<Array<S, DEPTH>, 2> rows;
  if constexpr (is_array<Left>) {
    rows = own_rows<T, S>(left, site);
  } else {
    report_reads<T>(left, 64, DEPTH);
    u32 first = thread_rank() % GROUP / 32 * 16 + warp::lane() / 4;
    for (u32 i = 0; i < 2; i++) rows.items[i] = read_outer<T, S, DEPTH>(left, left.is_row_major, first + 8 * i);
  }
  report_reads<T>(right, DEPTH, COLUMNS);
  add_products(sums, rows, [&](u32 column) { return read_outer<T, S, DEPTH>(right, !right.is_row_major, column); });
}

WS_FN void finish_all_but_last(Site site) { warp::sync(site); }

template <class Sums> WS_FN void finish(Sums&) {}

#endif

template <class T, usize DEPTH, class Sums, class Left, class Right>
WS_FN Unit multiply(Sums& sums, Left left, const Right& right, Site site) {
  prepare(left, site);
  prepare(right, site);
  meet(false, site);
  start<T, DEPTH>(sums, left, right, site);
  finish(sums);
  return {};
}

}  // namespace ws::warpgroup

