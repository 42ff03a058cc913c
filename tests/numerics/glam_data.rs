//! glam's types as data, and the panics of their methods.

use warpsmith::Result;
use warpsmith::glam::{
    BVec3, BVec3A, IVec2, IVec3, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4, ivec3, vec3,
};
use warpsmith::prelude::*;

use crate::{device, panic_of};

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
struct Body {
    tag: u8,
    position: Vec3A,
    spin: Quat,
    speed: Vec3,
    frozen: BVec3A,
    visible: BVec3,
}

const GRAVITY: [Vec3A; 2] = [Vec3A::NEG_Y, Vec3A::new(1.0, 2.0, 3.0)];

#[device]
fn advance(body: &mut Body, view: Mat4, kick: impl Fn(Vec3) -> Vec3) {
    let moved = view.transform_point3a(body.position) + GRAVITY[body.tag as usize % 2];
    body.position = Vec3A::select(body.frozen | BVec3A::FALSE, body.position, moved);
    let lift = &mut body.position.z;
    *lift += body.spin.w;
    body.speed = kick(body.speed);
    (body.frozen, body.visible) = (!body.frozen, body.speed.cmpgt(Vec3::ZERO));
}

#[test]
fn in_structs_arguments_captures_and_constants() -> Result<()> {
    #[kernel]
    fn step(bodies: &mut [Body], _unaligned: u8, view: Mat4, kick: impl Fn(Vec3) -> Vec3) {
        advance(&mut bodies[thread::global_id()], view, kick);
    }
    let body = |tag: u8| Body {
        tag,
        position: Vec3A::new(1.0, 2.0, tag.into()),
        speed: vec3(-4.0, 0.5, tag.into()),
        frozen: BVec3A::new(tag == 0, false, tag > 2),
        ..Body::default()
    };
    let (dev, view, wind) = (device(), Mat4::from_scale(vec3(2.0, 3.0, 4.0)), Vec4::splat(0.25));
    let mut expected = [0, 1, 2, 3].map(body);
    let mut bodies = dev.upload(&expected)?;
    step(&mut bodies, 0, view, device_fn!(move |v: Vec3| v - wind.truncate()))
        .launch(&dev, Grid::new(1, 4))?;
    expected.iter_mut().for_each(|body| advance(body, view, |v| v - wind.truncate()));
    assert_eq!(bodies.to_vec()?, expected);
    Ok(())
}

#[test]
fn in_shared_memory_shuffles_and_reductions() -> Result<()> {
    #[kernel(threads = 32)]
    fn exchange(out: &mut [Vec3A]) {
        let (tile, lane) = (shared::array::<Vec3A, 32>(), thread::rank() as usize);
        tile[lane] = Vec3A::new(lane as f32, 1.0, 0.0);
        block::sync();
        out[lane] = warp::shuffle_xor(tile[31 - lane], 1);
    }
    let dev = device();
    let mut out = dev.zeros(32)?;
    exchange(&mut out).launch(&dev, Grid::each())?;
    assert_eq!(out.to_vec()?[0], Vec3A::new(30.0, 1.0, 0.0));
    assert_eq!(
        out.reduce(Vec3A::ZERO, device_fn!(|a: Vec3A, b: Vec3A| a + b))?,
        Vec3A::new(496.0, 32.0, 0.0)
    );
    Ok(())
}

#[test]
fn a_panic_names_the_users_line() {
    const FIRST_LINE: u32 = line!() + 4;
    #[kernel]
    fn fail(which: u32, three: usize, v: IVec3) {
        match which {
            0 => _ = v[three],
            1 => _ = v / ivec3(1, 0, 1),
            2 => _ = v.rem_euclid(IVec3::ZERO),
            3 => _ = v.wrapping_div(IVec3::X),
            4 => _ = v.cmpeq(v).test(three),
            5 => _ = Mat4::IDENTITY.row(three + 1),
            6 => _ = Vec4::from_slice(&[0.0; 3]),
            7 => panic!("{v} {:?}", (Vec3A::Y, v.as_vec3a().cmpgt(Vec3A::ONE).all())),
            8 => _ = IVec2::MAX + v.x,
            9 => _ = [IVec3::MAX, v].iter().sum::<IVec3>(),
            _ => _ = IVec3::MAX.cross(v),
        }
    }
    let messages = [
        "index out of bounds",
        "attempt to divide by zero",
        "attempt to calculate the remainder with a divisor of zero",
        "attempt to divide by zero",
        "index out of bounds",
        "index out of bounds",
        "assertion failed: slice.len() >= 4",
        "[1, 2, 3] (Vec3A(0.0, 1.0, 0.0), false)",
        "attempt to add with overflow",
        "attempt to add with overflow",
        "attempt to multiply with overflow",
    ];
    let (dev, count) = (device(), if cfg!(debug_assertions) { 11 } else { 8 });
    for (which, message) in (0..count).zip(messages) {
        let launched = fail(which, 3, ivec3(1, 2, 3)).launch(&dev, Grid::new(1, 1));
        assert_eq!(panic_of(&dev, launched), (message.to_owned(), FIRST_LINE + which));
    }
}

/// glam's own method wins over a user's of the same name, as on the host.
#[test]
fn a_users_trait_and_operator_stand_beside_glams() -> Result<()> {
    #[device]
    trait Extra {
        fn length(self) -> f32;
        fn area(self) -> f32;
    }

    #[device]
    impl Extra for Vec2 {
        fn length(self) -> f32 {
            -1.0
        }
        fn area(self) -> f32 {
            self.x * self.y
        }
    }

    #[derive(Clone, Copy, DeviceType)]
    struct Twice;

    #[device]
    impl std::ops::Mul<Twice> for Vec2 {
        type Output = Self;

        fn mul(self, _: Twice) -> Self {
            2.0 * self
        }
    }

    #[device]
    fn vec2(v: Vec2) -> [f32; 3] {
        [v.length(), Extra::length(v), (v * Twice).area()]
    }

    #[kernel]
    fn measure(v: Vec2, out: &mut [[f32; 3]]) {
        out[0] = vec2(v);
    }
    let dev = device();
    let mut out = dev.zeros(1)?;
    measure(Vec2::new(3.0, 4.0), &mut out).launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [[5.0, -1.0, 48.0]]);
    Ok(())
}
