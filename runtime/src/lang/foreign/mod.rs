//! The types of other crates that kernels can use, and the twins of their methods.
//!
//! A twin takes the original's steps in the original's order, so that it rounds alike.

#[cfg(any(feature = "glam", feature = "num-complex"))]
#[macro_use]
mod declare;
#[cfg(any(feature = "glam", feature = "num-complex"))]
#[macro_use]
mod totals;

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "glam")]
mod glam;

/// Every trait of twins, for a translated function to import.
#[cfg(any(feature = "glam", feature = "num-complex"))]
pub mod methods {
    #[cfg(feature = "num-complex")]
    pub use super::complex::methods::*;
    #[cfg(feature = "glam")]
    pub use super::glam::methods::*;
}

/// The twins of free functions. The macros send a call here by its name, whatever features are on.
pub mod functions {
    macro_rules! with_feature {
        ($feature:literal $module:ident: $($function:ident)*) => {$(
            #[cfg(feature = $feature)]
            pub use super::$module::functions::$function;
            #[cfg(not(feature = $feature))]
            pub use crate::code::holes::HostOnly as $function;
        )*};
    }
    with_feature!("glam" glam: bvec2 bvec3 bvec3a bvec4 bvec4a ivec2 ivec3 ivec4 uvec2 uvec3 uvec4);
    with_feature!("glam" glam: mat3 mat4 quat vec2 vec3 vec3a vec4);
    with_feature!("num-complex" complex: c32 c64);
}
