//! Traces paths of light among spheres, through a hierarchy that the device builds. It saves the picture
//! in the PNG file that is named, or in `spheres.png`. A second argument is the paths for each pixel.

mod bvh;
mod geometry;

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;

use geometry::{Material, Ray, Sphere};
use warpsmith::glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use warpsmith::prelude::*;

const SIZE: UVec2 = uvec2(480, 270);
const MOST_BOUNCES: u32 = 12;

#[derive(Clone, Copy, DeviceType)]
struct Camera {
    position: Vec3,
    /// Unturned, it looks along `-z`.
    rotation: Quat,
    /// In pixels.
    focal_length: f32,
    samples: u32,
}

#[derive(DeviceType, Arguments)]
struct Scene<'a> {
    spheres: &'a [Sphere],
    nodes: &'a [bvh::Node],
    camera: Camera,
}

/// The light that comes back along a ray. All of it is from the sky.
#[device]
fn radiance<'a>(
    mut ray: Ray,
    first_hit: &impl Fn(Ray) -> Option<(&'a Sphere, f32)>,
    rng: &mut Philox,
) -> Option<Vec3> {
    let mut throughput = Vec3::ONE;
    for _ in 0..MOST_BOUNCES {
        let Some((sphere, distance)) = first_hit(ray) else {
            return Some(
                throughput * Vec3::ONE.lerp(vec3(0.4, 0.6, 1.0), ray.direction.y.abs().sqrt()),
            );
        };
        let (scattered, share) = sphere.scatter(ray, distance, rng)?;
        (ray, throughput) = (scattered, throughput * share);
    }
    None
}

#[device]
impl Camera {
    fn colour<'a>(
        &self,
        pixel: UVec2,
        first_hit: impl Fn(Ray) -> Option<(&'a Sphere, f32)>,
    ) -> [u8; 3] {
        let mut rng = Philox::new(1, (pixel.y * SIZE.x + pixel.x).into());
        let samples = (0..self.samples).filter_map(|_| {
            let point = pixel.as_vec2() + vec2(rng.uniform(), rng.uniform()) - SIZE.as_vec2() / 2.0;
            let direction =
                self.rotation * (point * Vec2::new(1.0, -1.0)).extend(-self.focal_length);
            radiance(
                Ray { origin: self.position, direction: direction.normalize() },
                &first_hit,
                &mut rng,
            )
        });
        let light = samples.sum::<Vec3>() / self.samples as f32;
        (light.sqrt() * 256.0).to_array().map(|channel| channel as u8)
    }
}

#[kernel]
fn render(scene: Scene, pixels: &mut [[u8; 3]]) {
    let [column, row, _] = thread::global_idx();
    let pixel = uvec2(column as u32, row as u32);
    if pixel.cmplt(SIZE).all() {
        let first_hit = |ray| bvh::first_hit(scene.nodes, scene.spheres, ray);
        pixels[row * SIZE.x as usize + column] = scene.camera.colour(pixel, first_hit);
    }
}

fn random_spheres() -> Vec<Sphere> {
    let mut rng = Philox::new(2, 0);
    let on_ground =
        |x, z, radius, material| Sphere { centre: vec3(x, radius, z), radius, material };
    let mut spheres = vec![
        on_ground(-2.2, 0.0, 1.0, Material::Matte(vec3(0.7, 0.2, 0.1))),
        on_ground(0.0, 0.0, 1.0, Material::Glass { index: 1.5 }),
        on_ground(2.2, 0.0, 1.0, Material::Metal { tint: vec3(0.8, 0.7, 0.5), roughness: 0.0 }),
    ];
    while spheres.len() < 400 {
        let colour = vec3(rng.uniform(), rng.uniform(), rng.uniform());
        let material = match rng.range(0..10) {
            0 => Material::Glass { index: 1.5 },
            1 | 2 => Material::Metal { tint: colour.sqrt(), roughness: rng.range(0.0..0.4) },
            _ => Material::Matte(colour * colour),
        };
        let new =
            on_ground(rng.range(-9.0..9.0), rng.range(-9.0..6.0), rng.range(0.1..0.25), material);
        if spheres.iter().all(|old| old.centre.distance(new.centre) > old.radius + new.radius) {
            spheres.push(new);
        }
    }
    let ground = Material::Matte(Vec3::splat(0.5));
    spheres.push(Sphere { centre: Vec3::NEG_Y * 1000.0, radius: 1000.0, material: ground });
    spheres
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or("spheres.png".into()));
    let samples = std::env::args().nth(2).map_or(Ok(32), |samples| samples.parse());
    let samples = samples.ok().filter(|&samples| samples > 0);
    let samples = samples.ok_or("the paths for each pixel must be a positive number")?;
    let rotation = Quat::from_rotation_y(0.4) * Quat::from_rotation_x(-0.15);
    let camera = Camera { position: vec3(4.0, 2.2, 9.0), rotation, focal_length: 560.0, samples };
    let on_host = random_spheres();

    let dev = Device::auto()?;
    let mut spheres = dev.upload(&on_host)?;
    let nodes = bvh::build(&dev, &mut spheres)?;
    let mut pixels = dev.zeros(SIZE.element_product() as usize)?;
    let grid = Grid::cover((SIZE.x as usize, SIZE.y as usize), (8, 8));
    render(SceneArgs { spheres: &spheres, nodes: &nodes, camera }, &mut pixels)
        .launch(&dev, grid)?;

    // The host follows the same paths for some pixels, and tries every sphere at each step.
    let pixels = pixels.to_vec()?;
    let first_hit = |ray| {
        let hits = on_host.iter().filter_map(|sphere| Some((sphere, sphere.intersect(ray)?)));
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    };
    for (at, &pixel) in (0..).zip(&pixels).step_by(101) {
        assert_eq!(pixel, camera.colour(uvec2(at % SIZE.x, at / SIZE.x), first_hit), "pixel {at}");
    }

    let mut encoder = png::Encoder::new(File::create(&path)?, SIZE.x, SIZE.y);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    println!("saved {}", path.display());
    Ok(())
}
