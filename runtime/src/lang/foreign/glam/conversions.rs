//! Constructors, casts and `From`.

use std::marker::PhantomData;

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2,
    Vec3, Vec3A, Vec4,
};
use warpsmith_macros::{callee, twins};

use super::elements::{Vector, convert, from_array};
use super::families::{
    Length2, Length3, Length4, Numbers, VectorOrMask2, VectorOrMask3, VectorOrMask4,
};
use super::vectors::resized;
use crate::code::{Callee, Supports};
use crate::lang::ops;
use crate::lang::std::num::NumMethods;

/// The conversions to and from a `V` of `N` elements.
struct Parts<V, const N: usize>(V);

macro_rules! lengths {
    ($(
        $N:tt: $From:ident for $Any:ident, $ToArray:ident for $Numbers:ident,
        { $($field:ident $index:tt)* };
    )*) => {$(
        #[twins($From, inherent)]
        #[bound(V: Vector)]
        impl<V: Supports<$Any>> V {
            fn new($($field: V::Element),*) -> V {
                from_array([$($field),*])
            }
            fn from_array(array: [V::Element; $N]) -> V {
                from_array(array)
            }
        }

        #[twins($ToArray)]
        #[bound(V: Vector)]
        impl<V: Supports<$Numbers>> V {
            fn to_array(&self) -> [V::Element; $N] {
                [$(V::element(*self, $index)),*]
            }
        }

        impl<V: Vector> Parts<V, $N> {
            const FROM_TUPLE: Callee = callee!(fn from(tuple: tuple!($N V::Element)) -> V {
                from_array([$(tuple.$index),*])
            });
            const TO_TUPLE: Callee = callee!(fn from(v: V) -> tuple!($N V::Element) {
                ($(v.element($index)),*)
            });
        }
    )*};
}

macro_rules! tuple {
    (2 $T:ty) => {
        ($T, $T)
    };
    (3 $T:ty) => {
        ($T, $T, $T)
    };
    (4 $T:ty) => {
        ($T, $T, $T, $T)
    };
}

lengths! {
    2: FromElements2 for VectorOrMask2, ToArray2 for Length2, { x 0 y 1 };
    3: FromElements3 for VectorOrMask3, ToArray3 for Length3, { x 0 y 1 z 2 };
    4: FromElements4 for VectorOrMask4, ToArray4 for Length4, { x 0 y 1 z 2 w 3 };
}

impl<V: Vector, const N: usize> Parts<V, N> {
    const FROM_ARRAY: Callee = callee!(
        fn from(array: [V::Element; N]) -> V {
            from_array(array)
        }
    );
    const TO_ARRAY: Callee = callee!(
        fn from(v: V) -> [V::Element; N] {
            std::array::from_fn(|i| v.element(i))
        }
    );
}

/// The conversions from an `A` to a `V`.
struct Between<A, V>(PhantomData<(A, V)>);

impl<A: Vector, V: Vector<Element = A::Element>> Between<A, V> {
    const SAME: Callee = callee!(
        fn from(a: A) -> V {
            convert(a, |x| x)
        }
    );
    const EXTENDED: Callee = callee!(
        fn from((a, last): (A, A::Element)) -> V {
            resized(a, last)
        }
    );
    const PREFIXED: Callee = callee!(
        fn from((first, a): (A::Element, A)) -> V {
            from_array([first, a.element(0), a.element(1), a.element(2)])
        }
    );
    const EXTENDED_TWICE: Callee = callee!(
        fn from((a, z, w): (A, A::Element, A::Element)) -> V {
            from_array([a.element(0), a.element(1), z, w])
        }
    );
    const JOINED: Callee = callee!(
        fn from((a, b): (A, A)) -> V {
            from_array([a.element(0), a.element(1), b.element(0), b.element(1)])
        }
    );
}

impl<A: Vector<Element = bool>, V: Numbers> Between<A, V> {
    const FROM_MASK: Callee = callee!(
        fn from(mask: A) -> V {
            convert(mask, |is_set| u32::from(is_set).cast())
        }
    );
}

macro_rules! from {
    ($($From:ty => $To:ty = $callee:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ops::From<$From> for $To {
            const FROM: Callee = $callee;
        }
    )*};
}

macro_rules! arrays {
    ($N:tt: $($V:ident $T:ident),*) => {$(
        from! {
            [$T; $N] => $V = Parts::<$V, $N>::FROM_ARRAY;
            $V => [$T; $N] = Parts::<$V, $N>::TO_ARRAY;
        }
    )*};
}
arrays!(2: BVec2 bool);
arrays!(3: BVec3 bool, BVec3A bool);
arrays!(4: BVec4 bool, BVec4A bool);

macro_rules! vectors {
    ($N:tt $T:ident: $($V:ident [$($Mask:ident)*] [$($Shorter:ident)*])*) => {$(
        arrays!($N: $V $T);
        from! {
            tuple!($N $T) => $V = Parts::<$V, $N>::FROM_TUPLE;
            $V => tuple!($N $T) = Parts::<$V, $N>::TO_TUPLE;
            $($Mask => $V = Between::<$Mask, $V>::FROM_MASK;)*
            $(($Shorter, $T) => $V = Between::<$Shorter, $V>::EXTENDED;)*
        }
    )*};
    ($($T:ident: $V2:ident [$($V3:ident)*] $V4:ident;)*) => {$(
        vectors!(2 $T: $V2 [BVec2] []);
        vectors!(3 $T: $($V3 [BVec3 BVec3A] [$V2])*);
        vectors!(4 $T: $V4 [BVec4] [$($V3)*]);
        from! {
            $(($T, $V3) => $V4 = Between::<$V3, $V4>::PREFIXED;)*
            ($V2, $T, $T) => $V4 = Between::<$V2, $V4>::EXTENDED_TWICE;
            ($V2, $V2) => $V4 = Between::<$V2, $V4>::JOINED;
        }

        // glam's feature `scalar-math` takes this one away.
        #[diagnostic::do_not_recommend]
        impl ops::From<BVec4A> for $V4 where for<'a> Self: From<BVec4A> {
            const FROM: Callee = Between::<BVec4A, $V4>::FROM_MASK;
        }
    )*};
}
vectors! {
    f32: Vec2 [Vec3 Vec3A] Vec4;
    i32: IVec2 [IVec3] IVec4;
    u32: UVec2 [UVec3] UVec4;
}

from! {
    Vec3 => Vec3A = Between::<Vec3, Vec3A>::SAME;
    Vec3A => Vec3 = Between::<Vec3A, Vec3>::SAME;
    Quat => Vec4 = Between::<Quat, Vec4>::SAME;
    Quat => [f32; 4] = Parts::<Quat, 4>::TO_ARRAY;
    Quat => (f32, f32, f32, f32) = Parts::<Quat, 4>::TO_TUPLE;
}

/// The family of the vectors that can be cast to a `V`.
pub struct CastTo<V>(V);

macro_rules! casts {
    ($($Twins:ident $method:ident -> $To:ident: $($From:ident)*;)*) => {$(
        $(impl Supports<CastTo<$To>> for $From {})*

        #[twins($Twins, inherent)]
        #[bound(V: Numbers)]
        impl<V: Supports<CastTo<$To>>> V {
            fn $method(self) -> $To {
                convert(self, |x| x.cast())
            }
        }
    )*};
}
casts! {
    AsVec2 as_vec2 -> Vec2: IVec2 UVec2;
    AsVec3 as_vec3 -> Vec3: IVec3 UVec3;
    AsVec3A as_vec3a -> Vec3A: IVec3 UVec3;
    AsVec4 as_vec4 -> Vec4: IVec4 UVec4;
    AsIVec2 as_ivec2 -> IVec2: Vec2 UVec2;
    AsIVec3 as_ivec3 -> IVec3: Vec3 Vec3A UVec3;
    AsIVec4 as_ivec4 -> IVec4: Vec4 UVec4;
    AsUVec2 as_uvec2 -> UVec2: Vec2 IVec2;
    AsUVec3 as_uvec3 -> UVec3: Vec3 Vec3A IVec3;
    AsUVec4 as_uvec4 -> UVec4: Vec4 IVec4;
}
