// Where a tile has its bytes. swizzled.rs has the same formula, and declares the fields of a view.

namespace ws::tile {

constexpr u32 PANEL_BYTES = 128;

WS_FN u32 offset(u32 lines, u32 line, u32 byte) {
  return (byte / PANEL_BYTES * lines + line) * PANEL_BYTES + (byte % PANEL_BYTES ^ line % 8 * 16);
}

// From the start of the view's whole tile.
template <class View>
WS_FN u32 offset(const View& view, u32 line, u32 byte) {
  return offset(view.lines, view.line + line, view.place * sizeof(*view.elements.data) + byte);
}

// The hardware takes the low bits of any other address for one in shared memory.
WS_FN void expect_shared(const void* tile, Site site) {
  if (!shared::is_own(tile)) fail(site, "the tile must be in this block's shared memory");
}

}  // namespace ws::tile

