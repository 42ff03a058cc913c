//! glam's quaternion and matrices, against the real crate.

use std::array::from_fn;

use warpsmith::glam::{Mat3, Mat4, Quat, Vec3, Vec3A, Vec4, mat3, mat4, quat};

use crate::table::{check_like_sse2, check_near, moderate};

#[test]
fn quaternions() {
    table!(Exact for (Quat, Quat, Vec3, f32); {
        |(p, q, v, s)|
        [p + q, p - q, p * q, &p * s, p / &s, -p, p.mul_quat(q), Quat::default()];
        (p * v, p * Vec3A::from(v), p == q, { let mut r = p; r *= q; r += p; r.w = s; r });
        [quat(v.x, v.y, v.z, s), Quat::from_array(p.to_array()), Quat::from_vec4(q.into())];
        { let mut all = [s; 5]; p.write_to_slice(&mut all); Quat::from_slice(&all[1..]) };
        [p.conjugate(), p.inverse(), p.normalize(), Quat::from_mat3(&mat3(v, p.xyz(), q.xyz()))];
        [p.dot(q), p.length(), p.length_squared(), p.length_recip(), p.angle_between(q)];
        [p.is_finite(), p.is_nan(), p.is_normalized(), p.is_near_identity(), p.abs_diff_eq(q, s)];
        (Mat3::from_quat(p), Mat4::from_quat(p), Mat4::from_rotation_translation(p, v));
        Mat4::from_scale_rotation_translation(v, p, q.xyz());
        ([p, q].iter().sum::<Quat>(), [p, q].into_iter().product::<Quat>());
        (!p.dot(q).is_nan()).then(|| p.lerp(q, s));
    });
    check_like_sse2(Exact, |next| {
        let [p, q] = from_fn(|_| Quat::from_array(from_fn(|_| next())));
        (p, q, Vec3::from_array(from_fn(|_| next())), next())
    });

    table!(Near for (Quat, Quat, Vec3, f32); {
        |(p, q, v, s)|
        [Quat::from_rotation_x(s), Quat::from_rotation_y(s), Quat::from_rotation_z(s)];
        [Quat::from_axis_angle(v, s), Quat::from_scaled_axis(v * s), Quat::from_scaled_axis(Vec3::ZERO)];
        [v, -v, p * v].map(|to| Quat::from_rotation_arc(v, to));
        (p.to_axis_angle(), p.to_scaled_axis(), Quat::IDENTITY.to_axis_angle());
        [p.slerp(q, s / 3.0), p.slerp_long(q, s / 3.0), Quat::IDENTITY.slerp(Quat::IDENTITY, s)];
        [Mat3::from_rotation_x(s), Mat3::from_rotation_y(s), Mat3::from_rotation_z(s), Mat3::from_axis_angle(v, s)];
        [Mat4::from_rotation_x(s), Mat4::from_rotation_y(s), Mat4::from_rotation_z(s), Mat4::from_axis_angle(v, s)];
        [Mat3::from_angle(s), Mat3::from_scale_angle_translation(v.truncate(), s, p.xyz().truncate())];
    });
    let rotations = moderate(|next| {
        let [p, q] = from_fn(|_| Quat::from_array(from_fn(|_| next())).normalize());
        (p, q, Vec3::from_array(from_fn(|_| next())).normalize(), next())
    });
    check_near(Near, &rotations, 1e-5);
}

macro_rules! matrices {
    ($test:ident $M:ident $V:ident |$m:ident, $n:ident, $v:ident, $s:ident| { $($row:expr;)* }) => {
        #[test]
        fn $test() {
            table!(Exact for ($M, $M, $V, f32); {
                |($m, $n, $v, $s)|
                [$m + $n, $m - $n, $m * $n, &$m * $s, $s * $m, $m / $s, $s / $m, -$m];
                ($m * $v, $m == $n, $M::default(), { let mut p = $m; p *= $n; p -= &$m; p.y_axis.x = $s; p });
                [$m.transpose(), $m.abs(), $m.mul_scalar($s), $m.div_scalar($s), $M::from_diagonal($v)];
                ($m.determinant(), $m.inverse(), $m.try_inverse(), $m.inverse_or_zero());
                ([$m.col(1), $m.row(2), $m.diagonal()], [$m.is_finite(), $m.is_nan(), $m.abs_diff_eq($n, $s)]);
                { let mut p = $m; *p.col_mut(2) = $v; p.set_row(1, $v); p };
                ($m.to_cols_array(), $M::from_cols_array(&$m.to_cols_array()), $M::from_cols_array_2d(&$n.to_cols_array_2d()));
                { let mut all = [$s; 17]; $m.write_cols_to_slice(&mut all); $M::from_cols_slice(&all[1..]) };
                $($row;)*
            });
            check_like_sse2(Exact, |next| {
                let [m, n] = from_fn(|_| $M::from_cols_array(&from_fn(|_| next())));
                (m, n, $V::from_array(from_fn(|_| next())), next())
            });
        }
    };
}

matrices!(of_order_3 Mat3 Vec3 |m, n, v, s| {
    [m.mul_mat3(&n), m.add_mat3(&n), m.sub_mat3(&n), Mat3::from_rows(v, m.x_axis, n.z_axis)];
    (m.mul_vec3(v), m * Vec3A::from(v), m.transform_point2(v.truncate()), m.transform_vector2(v.truncate()));
    ([m, n].into_iter().sum::<Mat3>(), [m, n].iter().product::<Mat3>());
    [Mat3::from_scale(v.truncate()), Mat3::from_translation(v.truncate())];
    [Mat4::from_mat3(m), Mat4::from_mat3_translation(m, v), Mat4::from_scale(v), Mat4::from_translation(v)];
});

matrices!(of_order_4 Mat4 Vec4 |m, n, v, s| {
    (m.mul_mat4(&n), mat4(v, m.w_axis, n.x_axis, -v), Mat3::from_mat4(m), Quat::from_mat4(&m));
    [m.transform_point3(v.truncate()), m.transform_vector3(v.truncate()), m.project_point3(v.truncate())];
    { let p = Vec3A::from_vec4(v); [m.transform_point3a(p), m.transform_vector3a(p), m.project_point3a(p)] };
    m.to_scale_rotation_translation();
});
