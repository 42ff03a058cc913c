//! Swizzles. One function serves them all, and reads what to take from the name of each twin.

use std::marker::PhantomData;

use warpsmith_macros::callee;

use super::elements::Vector;
use super::families::{AnyVector, Length4, Numbers, WithZ};
use crate::code::holes::{Call, Describe, Shared, dead};
use crate::code::{Callee, Function, Supports};

/// The indices that a twin's name ends with, as hexadecimal digits from the lowest.
const fn indices(twin: &str) -> usize {
    let (mut name, mut indices) = (twin.as_bytes(), 0);
    while let [rest @ .., letter @ b'w'..=b'z'] = name {
        let index = if *letter == b'w' { 3 } else { *letter - b'x' };
        (name, indices) = (rest, indices << 4 | index as usize);
    }
    indices
}

struct Swizzle<V, W, const INDICES: usize>(PhantomData<(V, W)>);

impl<V: Vector, W: Vector<Element = V::Element>, const INDICES: usize> Swizzle<V, W, INDICES> {
    const CALLEE: Callee = callee!(
        fn swizzle(self: V) -> W {
            W::from_elements(|i| self.element(INDICES >> (4 * i) & 0xf))
        }
    );
}

impl<V: Vector, W: Vector<Element = V::Element>, const INDICES: usize> Describe
    for Swizzle<V, W, INDICES>
{
    fn function() -> &'static Function {
        Self::CALLEE()
    }
}

macro_rules! swizzles {
    ($Twins:ident for $Tag:ident $($Result:ident { $($twin:ident)* })*) => {
        pub trait $Twins: Sized {$($(
            fn $twin(self) -> Call<Self::$Result, impl Describe, Shared, Self> where Self: Numbers {
                dead::<Call<_, Swizzle<Self, Self::$Result, { indices(stringify!($twin)) }>, _, _>>()
            }
        )*)*}
        impl<V: Supports<$Tag>> $Twins for V {}
    };
}
swizzles! {
    SwizzlesToY for AnyVector
    Two { __d_xx __d_xy __d_yx __d_yy }
    Three { __d_xxx __d_xxy __d_xyx __d_xyy __d_yxx __d_yxy __d_yyx __d_yyy }
    Four { __d_xxxx __d_xxyy __d_xyxy __d_yxyx __d_yyxx __d_yyyy }
}
swizzles! {
    SwizzlesToZ for WithZ
    Two { __d_xz __d_yz __d_zx __d_zy __d_zz }
    Three {
        __d_xxz __d_xyz __d_xzx __d_xzy __d_xzz __d_yxz __d_yyz __d_yzx __d_yzy __d_yzz __d_zxx
        __d_zxy __d_zxz __d_zyx __d_zyy __d_zyz __d_zzx __d_zzy __d_zzz
    }
    Four { __d_xxzz __d_xyzx __d_xyzz __d_xzxz __d_zzzz }
}
swizzles! {
    SwizzlesToW for Length4
    Two { __d_xw __d_yw __d_zw __d_wx __d_wy __d_wz __d_ww }
    Three {
        __d_xxw __d_xyw __d_xzw __d_xwx __d_xwy __d_xwz __d_xww __d_yxw __d_yyw __d_yzw __d_ywx
        __d_ywy __d_ywz __d_yww __d_zxw __d_zyw __d_zzw __d_zwx __d_zwy __d_zwz __d_zww __d_wxx
        __d_wxy __d_wxz __d_wxw __d_wyx __d_wyy __d_wyz __d_wyw __d_wzx __d_wzy __d_wzz __d_wzw
        __d_wwx __d_wwy __d_wwz __d_www
    }
    Four {
        __d_wwww __d_wxyz __d_wzyx __d_xyzw __d_ywyw __d_yxwz __d_yyww __d_yzwx __d_yzxw __d_zwxy
        __d_zwzw __d_zxyw __d_zyxw __d_zzww
    }
}
