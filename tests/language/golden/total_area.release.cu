// The kernel, and the types, constants and functions that it uses.

namespace dev {

struct Size;
struct Shape;

}

// language::golden::Size
struct dev::Size {
  f32 width;
  f32 height;
  Size() = default;
  WS_FN constexpr Size(f32 width, f32 height) : width(width), height(height) {}
  WS_FIELD_ACCESS
};
static_assert(sizeof(dev::Size) == 8);

// language::golden::Shape
struct dev::Shape {
  struct of_Circle { u8 _tag; f32 radius; };
  struct of_Rectangle { u8 _tag; dev::Size _0; };
  union { u8 tag; of_Circle as_Circle; of_Rectangle as_Rectangle; };
  Shape() = default;
  WS_FN explicit constexpr Shape(u8 tag) : tag(tag) {}
  WS_FN explicit constexpr Shape(of_Circle fields) : as_Circle(fields) {}
  WS_FN explicit constexpr Shape(of_Rectangle fields) : as_Rectangle(fields) {}
};
static_assert(sizeof(dev::Shape) == 12);

namespace dev {

__device__ inline void flatten(ws::Report& report, const f32& value);
__device__ inline void flatten(ws::Report& report, const ws::Ref<f32>& value);

__device__ inline void flatten(ws::Report& report, const f32& value) {
  report.put(ws::bit_cast<u32>(value));
}
__device__ inline void flatten(ws::Report& report, const ws::Ref<f32>& value) {
  flatten(report, *value);
}

#line 53 "tests/language/golden.rs"
__device__ __forceinline__ ws::Option<f32> Shape_area(dev::Shape self) {
#line 55
  if (self.tag == u8(0) /* Point */) {
#line 55
    return ws::Option<f32>{};
  } else if (self.tag == u8(1) /* Circle */) {
#line 56
    auto radius = self.as_Circle.radius;
#line 56
    return ws::Option<f32>{true, ((3.0f * radius) * radius)};
  } else {
#line 57
    auto size = self.as_Rectangle._0;
#line 57
    return ws::Option<f32>{true, (size->width * size->height)};
  }
}

}

#line 63 "tests/language/golden.rs"
extern "C" __global__ void total_area_kernel(const dev::Shape* _shapes_data, usize _shapes_len, ws::Writable<f32> _total_data, usize _total_len) {
  bool _is_skipped = ws::skip_launch();
  ws::Slice<dev::Shape> shapes(_shapes_data, _shapes_len);
  ws::Slice<f32> total(_total_data.data, _total_len);
  if (!ws::begin_launch(_is_skipped)) return;
#line 64
  auto items = ws::iterate(ws::into_iter(shapes, ws::Site{0}));
#line 64
  for (usize step = 0; items.has(step); step++) {
#line 64
    auto shape = items.get(step);
    auto t = dev::Shape_area(ws::peel(shape));
#line 65
    if (!t.is_some) {
#line 65
      continue;
    }
#line 65
    auto area = t.value;
    if (!(area >= 0.0f)) {
#line 66
      auto shown = area;
#line 66
      ws::panic(ws::Site{1}, 0, [=](ws::Report& _report) { dev::flatten(_report, ws::ref(shown)); });
    }
#line 67
    auto&& t_2 = ws::at(total, 0ull, ws::Site{2});
#line 67
    t_2 += area;
  }
}
WS_ENTRY(total_area_kernel)
