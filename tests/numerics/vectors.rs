//! glam's vectors and masks, against the real crate.

use std::array::from_fn;
use std::ops::{Mul, SubAssign};

use warpsmith::glam::prelude::*;

use crate::table::{check_exact, check_like_sse2, check_near, moderate, with_edges};

/// The tests of a type of floats, with the rows that only it has.
macro_rules! floats {
    ($test:ident $V:ident $Mask:ident |$a:ident, $b:ident, $c:ident, $s:ident| { $($exact:expr;)* } near { $($near:expr;)* }) => {
        #[test]
        fn $test() {
            table!(Exact for ($V, $V, $V, f32); {
                |($a, $b, $c, $s)|
                [$a + $b, $a - $b, $a * $b, $a / $b, $a % $b, -$a];
                [$a + $s, $a - $s, $a * $s, $a / $s, $a % $s];
                [$s + $a, $s - $a, $s * $a, $s / $a, $s % $a];
                [$a.min($b), $a.max($b), $a.clamp($b, $c), $a.round(), $a.floor(), $a.ceil(), $a.trunc()];
                [$a.dot($b), $a.element_sum(), $a.element_product(), $a.min_element(), $a.max_element()];
                ($a.min_position(), $a.max_position(), $a.normalize(), $a.length());
                ($V::select($a.cmplt($b), $a, $c), $a == $b, $a != $a);
                { let mut v = $a; v.x += $s; v[1] *= $b[0]; v -= $c; v %= $s; v };
                ($V::from($a.to_array()), $V::from($Mask::from_array(from_fn(|i| $a[i] < $s))));
                ($V::default(), $V::NEG_Y, $V::AXES[1], $a.clone());
                $($exact;)*
            });
            table!(Near for ($V, $V, $V, f32); { |($a, $b, $c, $s)| ($a * $s + $b - $c).sin(); $($near;)* });
            let case = |next: &mut dyn FnMut() -> f32| {
                let [a, b, c] = from_fn(|_| $V::from_array(from_fn(|_| next())));
                (a, b, c, next())
            };
            check_like_sse2(Exact, case);
            check_near(Near, &moderate(case), 1e-5);
        }
    };
}

floats!(of_vec2 Vec2 BVec2 |a, b, c, s| {
    (vec2(s, a.x), Vec2::new(a.y, s), a.extend(s), Vec2::from((s, b.x)));
    (a.perp(), a.perp_dot(b), a.rotate(b), a.angle_to(b));
    (a.yx(), a.xyx(), a.yyxx(), a.as_ivec2());
    (a.as_uvec2(), <(f32, f32)>::from(c), { let Vec2 { x, y } = a; Vec2 { x: y, y: x } });
} near {
    (Vec2::from_angle(s), a.to_angle(), a.rotate_angle(s));
});

floats!(of_vec3 Vec3 BVec3 |a, b, c, s| {
    (vec3(s, a.x, b.z), Vec3::splat(s), a.with_x(s).with_z(b.y), a.with_y(s));
    [&a + b, a - &b, &a * &s, &s / &a, -&a];
    { let mut v = a; v += &b; v *= s; v /= &s; v };
    (a.extend(s), a.truncate(), a.cross(b), a.map(|x| x * s));
    [a.cmpeq(b), a.cmpne(b), a.cmpge(b), a.cmpgt(b), a.cmple(b), a.cmplt(b)];
    [a.abs(), a.signum(), a.copysign(b), a.div_euclid(b), a.rem_euclid(b), a.dot_into_vec(b)];
    (a.is_negative_bitmask(), [a.is_negative_mask(), a.is_finite_mask(), a.is_nan_mask()]);
    [a.is_finite(), a.is_nan(), a.is_normalized(), a.normalize().is_normalized(), a.abs_diff_eq(b, s)];
    [a.length_squared(), a.length_recip(), a.distance(b), a.distance_squared(b), a.angle_between(b)];
    (a.try_normalize(), a.normalize_or(b), a.normalize_or_zero(), a.normalize_and_length());
    [a.clamp_length(s, b.x), a.clamp_length_min(s), a.clamp_length_max(s), a.move_towards(b, s)];
    [a.project_onto(b), a.reject_from(b), a.project_onto_normalized(b), a.reject_from_normalized(b)];
    [a.reflect(b), a.refract(b, s), a.lerp(b, s), a.lerp_monotonic(b, s), a.midpoint(b)];
    [a.step(b), a.smoothstep(b, c), a.saturate(), a.fract(), a.fract_gl()];
    [a.recip(), a.sqrt(), a.mul_add(b, c), a.any_orthogonal_vector(), a.any_orthonormal_vector()];
    (a.any_orthonormal_pair(), a.to_homogeneous(), Vec3::from_homogeneous(a.extend(s)));
    { let mut all = [s; 5]; a.write_to_slice(&mut all[1..]); (all, Vec3::from_slice(&all)) };
    (a.as_ivec3(), a.as_uvec3(), a.to_vec3a(), Vec3::from((a.truncate(), s)));
    (a.xz(), a.zyx(), a.yzx(), a.xyzz());
    { let (x, y, z) = a.into(); let all: [f32; 3] = b.into(); (Vec3::from((z, x, y)), all) };
    [a, b, c].into_iter().reduce(Vec3::min);
    [[a, b].iter().sum::<Vec3>(), [a, b].into_iter().sum(), [a, b, c].iter().product()];
    { let mut v = a.mul(s); v.sub_assign(&b); v };
} near {
    [a.exp(), a.exp2(), a.abs().powf(s)];
    ([a.ln(), a.log2(), a.cos()], a.sin_cos(), a.angle_to(b, c));
    [a.rotate_x(s), a.rotate_y(s), a.rotate_z(s), a.rotate_axis(b.normalize(), s)];
});

floats!(of_vec3a Vec3A BVec3A |a, b, c, s| {
    (vec3a(s, a.x, b.z), a.extend(s), a.truncate(), a.cross(b));
    (a.to_vec3(), Vec3A::from(Vec3::from(a)), Vec3A::from_vec4(Vec4::from((s, b))), a.as_ivec3());
    [a.fract(), a.fract_gl(), a.normalize_or(b), a.refract(b, s), a.signum(), a.clamp_length(s, b.x)];
    (a.zx(), a.zxy(), a.zzzz(), a.angle_between(b));
    { let mut mask = !a.cmple(b) ^ bvec3a(true, false, s > 0.0); mask.set(1, c.is_nan()); (mask, mask.all(), mask.any()) };
} near {
    a.rotate_axis(b.normalize(), s);
});

floats!(of_vec4 Vec4 BVec4 |a, b, c, s| {
    (vec4(s, a.x, b.z, c.w), a.with_w(s), a.truncate(), a.project());
    [Vec4::from((a.xyz(), s)), Vec4::from((s, a.yzw())), Vec4::from((a.zw(), s, b.x)), Vec4::from((a.wy(), b.xx()))];
    (a.wzyx(), a.as_ivec4(), a.as_uvec4(), <(f32, f32, f32, f32)>::from(c));
    [a.length_recip(), a.distance(b), a.project_onto(b).w];
    ((a.cmpge(b) | a.is_nan_mask()) & bvec4a(true, false, true, s > 0.0), Vec4::from(a.cmpeq(b)), <[bool; 4]>::from(a.cmpgt(b)));
} near {});

macro_rules! integers {
    ($test:ident $V:ident $T:ident |$a:ident, $b:ident, $s:ident| { $($row:expr;)* }) => {
        #[test]
        fn $test() {
            table!(Small for ($V, $V, $T); {
                |($a, $b, $s)|
                [$a + $b, $a * $s, $s * $a, $a / $b, $a % $s, !$a, $a & $b, $a | $s, $a ^ $b, $a << 3, $a >> 1u32];
                ($a.dot($b), $a.min($b), $a.max_position(), $a.cmple($b));
                { let mut v = $a; v[1] += $s; v <<= 2u8; v ^= $b; v };
                $($row;)*
            });
            let cases = moderate(|next| {
                let mut odd = || (next() * 50.0) as $T | 1;
                ($V::from_array(from_fn(|_| odd())), $V::from_array(from_fn(|_| odd())), odd())
            });
            check_exact(Small, &cases);
        }
    };
}

integers!(of_ivec2 IVec2 i32 |a, b, s| {
    (ivec2(s, a.x), a.perp(), a.rotate(b), a.extend(s));
    (a.as_vec2(), a.as_uvec2(), uvec2(1, 2).as_ivec2(), UVec2::new(3, 4).yx().as_vec2());
    (ivec4(s, 1, 2, 3).as_vec4(), IVec4::from((a, b)).as_uvec4().truncate(), uvec4(4, 3, 2, 1).as_ivec4()[3]);
    (bvec2(s > 0, true) & BVec2::TRUE, bvec4(true, s > 0, false, true).bitmask());
});

integers!(of_ivec3 IVec3 i32 |a, b, s| {
    [ivec3(s, 1, 2), -a, a - b, s - a, a.abs(), a.signum(), a.cross(b), a.div_euclid(b), a.rem_euclid(b)];
    [a.element_sum(), a.element_product(), a.length_squared(), a.distance_squared(b), a.min_element()];
    [a.manhattan_distance(b), a.chebyshev_distance(b), a.is_negative_bitmask()];
    (a.as_vec3(), a.as_vec3a(), a.as_uvec3(), a << (b.abs().as_uvec3() % 8));
    { let mut mask = a.cmpgt(b); mask |= bvec3(false, s > 0, false); (mask.test(2), mask == BVec3::splat(true), IVec3::from(mask)) };
});

integers!(of_uvec3 UVec3 u32 |a, b, s| {
    (uvec3(s, 1, 2), a.clamp(UVec3::ONE, b), a.as_vec3(), a.as_ivec3());
});

#[test]
fn integers_at_their_limits() {
    table!(Limits for (IVec2, IVec2); {
        |(a, b)|
        [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)];
        [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_div(b | 1)];
        [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.saturating_div(b | 1)];
    });
    check_exact(Limits, &with_edges(|next| from_fn(|_| vec2(next(), next()).as_ivec2()).into()));
}
