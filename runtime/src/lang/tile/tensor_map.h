// Bulk copies between an array and a tile. A map's box is one panel of the tile.

#define WS_HAS_TENSOR_MAPS

namespace ws::tensor_map {

using tile::PANEL_BYTES;

#if __CUDA_ARCH__ >= 900

#define WS_BY_RANK(copy)                                                                                   \
  if constexpr (N == 2) copy("2d", "%3, %4", "r"(at[0]), "r"(at[1]));                                      \
  if constexpr (N == 3) copy("3d", "%3, %4, %5", "r"(at[0]), "r"(at[1]), "r"(at[2]));                      \
  if constexpr (N == 4) copy("4d", "%3, %4, %5, %6", "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]));      \
  if constexpr (N == 5) copy("5d", "%3, %4, %5, %6, %7", "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4]));
#define WS_LOAD(rank, coordinates, ...)                                                                    \
  asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes"         \
               " [%0], [%1, {" coordinates "}], [%2];" ::"r"(mbarrier::address(panel)), "l"(map),          \
               "r"(mbarrier::address(barrier)), __VA_ARGS__ : "memory")
#define WS_STORE(rank, coordinates, ...)                                                                   \
  asm volatile("cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%1, {" coordinates "}], [%0];" \
               ::"r"(mbarrier::address(panel)), "l"(map), "n"(0), __VA_ARGS__ : "memory")

// A load has a barrier to report to.
template <class T, bool LOADS, usize N>
WS_FN void copy_panel(const void* map, const u32 (&at)[N], u8* panel, u32, u64* barrier) {
  if constexpr (LOADS) { WS_BY_RANK(WS_LOAD) } else { WS_BY_RANK(WS_STORE) }
}

WS_FN void expect_bytes(u64& barrier, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(mbarrier::address(&barrier)), "r"(bytes) : "memory");
}

WS_FN void commit_store() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

WS_FN Unit finish_stores() {
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  return {};
}

#else

// As `TensorLayout::plain` writes it.
struct Map {
  u8* start;
  usize extents[5], strides[5];
};

WS_UNSEEN inline void copy_line(bool loads, u8* panel, u32 line, u8* global, u32 bytes) {
  for (u32 byte = 0; byte < PANEL_BYTES; byte++) {
    u8& own = panel[line * PANEL_BYTES + (byte ^ line % 8 * 16)];
    if (loads) own = byte < bytes ? global[byte] : 0;
    else if (byte < bytes) global[byte] = own;
  }
}

template <class T, bool LOADS, usize N>
WS_FN void copy_panel(const void* descriptor, const u32 (&at)[N], u8* panel, u32 lines, u64*) {
  const Map& map = *(const Map*)descriptor;
  usize offset = 0, left = (map.extents[0] - at[0]) * sizeof(T);
  for (usize axis = 0; axis < N; axis++) {
    offset += at[axis] * map.strides[axis];
    if (at[axis] >= map.extents[axis]) left = 0;
  }
  if constexpr (LOADS) WS_REPORT(Write, panel, lines * PANEL_BYTES);
  else WS_REPORT(StoreFrom, panel, lines * PANEL_BYTES);
  for (u32 line = 0; line < lines; line++) {
    u32 bytes = at[1] + line >= map.extents[1] ? 0 : left < PANEL_BYTES ? left : PANEL_BYTES;
    u8* global = map.start + offset + line * map.strides[1];
    if (!LOADS && bytes) WS_REPORT(Write, global, bytes);
    copy_line(LOADS, panel, line, global, bytes);
  }
}

WS_FN void commit_store() {}

WS_FN Unit finish_stores() {
  WS_REPORT(StoresEnd, nullptr, 0);
  return {};
}

#endif

template <class T, bool LOADS, class Descriptor, usize N, class Tile>
WS_FN void copy(Ref<Descriptor> map, Array<u32, N> at, Ref<Tile> tile, u32 lines, u64* barrier) {
#pragma unroll
  for (u32 start = 0; start < sizeof(Tile); start += lines * PANEL_BYTES) {
    copy_panel<T, LOADS>(map.target, at.items, (u8*)tile.target + start, lines, barrier);
    at.items[0] += PANEL_BYTES / sizeof(T);
  }
}

// The barrier's phase needs this arrival, and ends once the tile is there.
template <class T, class Descriptor, usize N, class Tile>
WS_FN Unit load(Ref<Descriptor> map, Array<u32, N> at, Ref<Tile> tile, u32 lines, u32 stage) {
  u64& barrier = ((mbarrier::Stage*)mbarrier::at(stage))->full;
#ifdef __CUDACC__
  expect_bytes(barrier, sizeof(Tile));
  copy<T, true>(map, at, tile, lines, &barrier);
#else
  copy<T, true>(map, at, tile, lines, nullptr);
  mbarrier::arrive(barrier);
#endif
  return {};
}

template <class T, class Descriptor, usize N, class Tile>
WS_FN Unit store(Ref<Descriptor> map, Array<u32, N> at, Ref<Tile> tile, u32 lines, Site site) {
  tile::expect_shared(tile.target, site);
  mbarrier::fence_async();
  copy<T, false>(map, at, tile, lines, nullptr);
  commit_store();
  return {};
}

}  // namespace ws::tensor_map

