//! The types' layouts. A SIMD register has the fields that glam gives it through `Deref`.

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3,
    UVec4, Vec2, Vec3, Vec3A, Vec4,
};

use crate::code::AnyBits;

macro_rules! arrays {
    ($Element:ty: $($name:ident $fields:tt)*) => {$(
        foreign_type!($name $fields: $Element, |v| v.into(), |array| Self::from_array(array), generic: map);
    )*};
}
arrays!(f32: Vec2 { x y } Vec3 { x y z } Vec4 { x y z w });
arrays!(i32: IVec2 { x y } IVec3 { x y z } IVec4 { x y z w });
arrays!(u32: UVec2 { x y } UVec3 { x y z } UVec4 { x y z w });

foreign_type!(BVec2 { x y }: bool, |mask| mask.into(), |array| array.into());
foreign_type!(BVec3 { x y z }: bool, |mask| mask.into(), |array| array.into());
foreign_type!(BVec4 { x y z w }: bool, |mask| mask.into(), |array| array.into());
foreign_type!(Quat { x y z w }: f32, |quat| quat.into(), |array| Self::from_array(array));

// The unused element is a field, so that one instruction moves the whole.
foreign_type!(
    Vec3A { x y z unused }: f32,
    |v| [v.x, v.y, v.z, v.z], |[x, y, z, _]| Self::new(x, y, z), generic: map
);
foreign_type!(
    BVec3A { x y z unused }: u32,
    |mask| { let [x, y, z]: [u32; 3] = mask.into(); [x, y, z, 0] },
    |[x, y, z, _]| Self::new(x != 0, y != 0, z != 0)
);
foreign_type!(
    BVec4A { x y z w }: u32,
    |mask| mask.into(), |words| words.map(|word| word != 0).into()
);

foreign_type!(
    Mat3 { x_axis y_axis z_axis }: Vec3,
    |m| [m.x_axis, m.y_axis, m.z_axis], |[x, y, z]| Self::from_cols(x, y, z)
);
foreign_type!(
    Mat4 { x_axis y_axis z_axis w_axis }: Vec4,
    |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis], |[x, y, z, w]| Self::from_cols(x, y, z, w)
);

macro_rules! any_bits {
    ($($name:ident)*) => {$(
        // SAFETY: it holds nothing but numbers.
        unsafe impl AnyBits for $name {}
    )*};
}
any_bits!(Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 Quat Mat3 Mat4);
