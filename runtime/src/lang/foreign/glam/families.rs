//! Which types have which methods, and what the twins of those may ask of them.

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, UVec2, UVec3, UVec4,
    Vec2, Vec3, Vec3A, Vec4,
};

use super::elements::{Elements, Vector};
use crate::code::Supports;
use crate::lang::ops;
use crate::lang::std::num::Num;
use crate::lang::std::num::concrete::tags;

tags! {
    VectorOrMask:
        Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 BVec2 BVec3 BVec3A BVec4 BVec4A;
    VectorOrMask2: Vec2 IVec2 UVec2 BVec2;
    VectorOrMask3: Vec3 Vec3A IVec3 UVec3 BVec3 BVec3A;
    VectorOrMask4: Vec4 IVec4 UVec4 BVec4 BVec4A;
    Mask: BVec2 BVec3 BVec3A BVec4 BVec4A;
    AnyVector: Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4;
    Length2: Vec2 IVec2 UVec2;
    Length3: Vec3 Vec3A IVec3 UVec3;
    Length4: Vec4 IVec4 UVec4;
    WithZ: Vec3 Vec3A Vec4 IVec3 IVec4 UVec3 UVec4;
    SignedVector: Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4;
    Signed2: Vec2 IVec2;
    IntegerVector: IVec2 IVec3 IVec4 UVec2 UVec3 UVec4;
    FloatVector: Vec2 Vec3 Vec3A Vec4;
    Float3: Vec3 Vec3A;
    AnyMatrix: Mat3 Mat4;
}

/// A vector of numbers.
pub trait Numbers:
    Vector<Element: Num>
    + Supports<AnyVector>
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
{
    /// Whether glam keeps it in a SIMD register.
    const IS_SIMD: bool;

    type Mask: Vector<Element = bool>;
    /// What its swizzles of each length are.
    type Two: Vector<Element = <Self as Elements>::Element>;
    type Three: Vector<Element = <Self as Elements>::Element>;
    type Four: Vector<Element = <Self as Elements>::Element>;
}

macro_rules! numbers {
    ($($V:ident: $is_simd:expr, $Mask:ident $Two:ident $Three:ident $Four:ident;)*) => {$(
        impl Numbers for $V {
            const IS_SIMD: bool = $is_simd;

            type Mask = $Mask;
            type Two = $Two;
            type Three = $Three;
            type Four = $Four;
        }
    )*};
}
numbers! {
    Vec2: false, BVec2 Vec2 Vec3 Vec4;
    Vec3: false, BVec3 Vec2 Vec3 Vec4;
    Vec3A: !Self::USES_SCALAR_MATH, BVec3A Vec2 Vec3A Vec4;
    Vec4: !Self::USES_SCALAR_MATH, BVec4A Vec2 Vec3 Vec4;
    IVec2: false, BVec2 IVec2 IVec3 IVec4;
    IVec3: false, BVec3 IVec2 IVec3 IVec4;
    IVec4: false, BVec4 IVec2 IVec3 IVec4;
    UVec2: false, BVec2 UVec2 UVec3 UVec4;
    UVec3: false, BVec3 UVec2 UVec3 UVec4;
    UVec4: false, BVec4 UVec2 UVec3 UVec4;
}

/// A vector of `f32`s.
pub trait Floats:
    Numbers<Element = f32>
    + Supports<SignedVector>
    + Supports<FloatVector>
    + ops::Mul<f32, Output = Self>
    + ops::Div<f32, Output = Self>
{
}
impl Floats for Vec2 {}
impl Floats for Vec3 {}
impl Floats for Vec3A {}
impl Floats for Vec4 {}

pub trait Matrix: Vector<Element: Floats> + Supports<AnyMatrix> {}
impl Matrix for Mat3 {}
impl Matrix for Mat4 {}
