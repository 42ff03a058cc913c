//! glam's vectors, masks, quaternion and matrices.
//!
//! Each method is written once for a family of types, over the traits of `elements`. Where glam's SIMD
//! types take other steps than its plain ones, these follow its code for SSE2.

mod conversions;
mod elements;
mod families;
mod floats;
pub mod functions;
mod integers;
mod masks;
mod matrices;
mod operators;
mod quat;
mod swizzles;
mod types;
mod vectors;

pub mod methods {
    pub use super::conversions::{
        AsIVec2 as _, AsIVec3 as _, AsIVec4 as _, AsUVec2 as _, AsUVec3 as _, AsUVec4 as _,
        AsVec2 as _, AsVec3 as _, AsVec3A as _, AsVec4 as _, FromElements2 as _,
        FromElements3 as _, FromElements4 as _, ToArray2 as _, ToArray3 as _, ToArray4 as _,
    };
    pub use super::floats::{
        Float3Twins as _, FloatVectorTwins as _, Vec2Twins as _, Vec3ATwins as _, Vec3Twins as _,
        Vec4Twins as _,
    };
    pub use super::integers::IntegerVectorTwins as _;
    pub use super::masks::{MaskMutTwins as _, MaskTwins as _};
    pub use super::matrices::{Mat3Twins as _, Mat4Twins as _, MatrixTwins as _};
    pub use super::quat::QuatTwins as _;
    pub use super::swizzles::{SwizzlesToW as _, SwizzlesToY as _, SwizzlesToZ as _};
    pub use super::vectors::{
        Length2Twins as _, Length3Twins as _, Length4Twins as _, Signed2Twins as _,
        SignedVectorTwins as _, SplatTwins as _, VectorTwins as _, WithZTwins as _,
    };
}
