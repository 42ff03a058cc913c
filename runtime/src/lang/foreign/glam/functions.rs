//! The twins of glam's free constructors.

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3,
    UVec4, Vec2, Vec3, Vec3A, Vec4,
};
use warpsmith_macros::device;

macro_rules! constructors {
    ($($T:ty: $($function:ident = $V:ident::$new:ident($($part:ident)*)),*;)*) => {$($(
        #[device]
        pub fn $function($($part: $T),*) -> $V {
            $V::$new($($part),*)
        }
    )*)*};
}
constructors! {
    f32: vec2 = Vec2::new(x y), vec3 = Vec3::new(x y z), vec4 = Vec4::new(x y z w);
    f32: vec3a = Vec3A::new(x y z), quat = Quat::from_xyzw(x y z w);
    i32: ivec2 = IVec2::new(x y), ivec3 = IVec3::new(x y z), ivec4 = IVec4::new(x y z w);
    u32: uvec2 = UVec2::new(x y), uvec3 = UVec3::new(x y z), uvec4 = UVec4::new(x y z w);
    bool: bvec2 = BVec2::new(x y), bvec3 = BVec3::new(x y z), bvec4 = BVec4::new(x y z w);
    bool: bvec3a = BVec3A::new(x y z), bvec4a = BVec4A::new(x y z w);
    Vec3: mat3 = Mat3::from_cols(x y z);
    Vec4: mat4 = Mat4::from_cols(x y z w);
}
