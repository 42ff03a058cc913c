//! A bounding volume hierarchy over spheres that are sorted by their Morton codes.
//!
//! It is Karras's, from "Maximizing parallelism in the construction of BVHs, octrees, and k-d trees" (2012).

use warpsmith::glam::{UVec3, Vec3};
use warpsmith::prelude::*;

use crate::geometry::{Aabb, Ray, Sphere};

/// For `n` spheres there are `n - 1` inner nodes, the root first, and then a leaf for each sphere.
#[derive(Clone, Copy, DeviceType)]
pub struct Node {
    bounds: Aabb,
    children: [u32; 2],
    parent: u32,
}

/// Sorts the spheres, of which there must be two or more, and gives the nodes over them.
pub fn build(dev: &Device, spheres: &mut Slice<Sphere>) -> warpsmith::Result<Buffer<Node>> {
    let count = spheres.len();
    let mut boxes = dev.zeros(count)?;
    bound_centres(spheres, &mut boxes).launch(dev, count)?;
    let world = boxes.reduce(Aabb::EMPTY, device_fn!(|a: Aabb, b: Aabb| a.union(b)))?;

    let mut codes = dev.zeros(count)?;
    encode(spheres, world, &mut codes).launch(dev, count)?;
    codes.sort_pairs(spheres)?;

    let mut nodes = dev.zeros(2 * count - 1)?;
    link(&codes, &mut nodes).launch(dev, count - 1)?;
    fit(spheres, &mut nodes, &mut dev.zeros(count - 1)?).launch(dev, count)?;
    Ok(nodes)
}

#[kernel]
fn bound_centres(spheres: &[Sphere], boxes: &mut [Aabb]) {
    let i = thread::global_id();
    if let Some(sphere) = spheres.get(i) {
        boxes[i] = Aabb { min: sphere.centre, max: sphere.centre };
    }
}

/// Interleaves ten bits of each coordinate of a point in the unit cube.
#[device]
fn morton_code(point: Vec3) -> u32 {
    let cell = (point * 1024.0).as_uvec3().min(UVec3::splat(1023));
    (0..10u32).map(|bit| ((cell >> bit) & 1).dot(UVec3::new(4, 2, 1)) << (3 * bit)).sum()
}

#[kernel]
fn encode(spheres: &[Sphere], world: Aabb, codes: &mut [u32]) {
    let i = thread::global_id();
    if let Some(sphere) = spheres.get(i) {
        codes[i] = morton_code((sphere.centre - world.min) / (world.max - world.min));
    }
}

/// The greatest number up to `limit` for which `holds`, as it does for all before.
#[device]
fn last_where(limit: usize, holds: impl Fn(usize) -> bool) -> usize {
    let steps = (0..=limit.ilog2()).rev().map(|bit| 1 << bit);
    steps.fold(0, |found, step| if holds(found + step) { found + step } else { found })
}

/// Inner node `i` covers spheres from `i` on or up to it, and splits them where their codes first differ.
#[kernel]
fn link(codes: &[u32], nodes: &mut [Node]) {
    let (i, first_leaf) = (thread::global_id(), codes.len() - 1);
    if i >= first_leaf {
        return;
    }
    // The index tells equal codes apart.
    let key = |j: usize| Some(u64::from(*codes.get(j)?) << 32 | j as u64);
    let common_bits = |j: usize| key(i).zip(key(j)).map(|(a, b)| (a ^ b).leading_zeros());
    let is_first = common_bits(i + 1) > common_bits(i.wrapping_sub(1));
    let along = |steps: usize| if is_first { i + steps } else { i.wrapping_sub(steps) };

    let outside = common_bits(if is_first { i.wrapping_sub(1) } else { i + 1 });
    let end = along(last_where(codes.len(), |steps| common_bits(along(steps)) > outside));
    let near = last_where(codes.len(), |steps| common_bits(along(steps)) > common_bits(end));
    let split = along(near).min(along(near + 1));

    for (side, (inner, outer)) in
        [(split, i.min(end)), (split + 1, i.max(end))].into_iter().enumerate()
    {
        let child = if inner == outer { first_leaf + inner } else { inner };
        nodes[i].children[side] = child as u32;
        nodes[child].parent = i as u32;
    }
}

/// Climbs from each leaf. The second thread to reach a node knows that both children have their bounds.
#[kernel]
fn fit(spheres: &[Sphere], nodes: &mut [Node], arrivals: &mut [u32]) {
    let Some(sphere) = spheres.get(thread::global_id()) else { return };
    let mut node = spheres.len() - 1 + thread::global_id();
    nodes[node].bounds = sphere.bounds();
    while node != 0 {
        node = nodes[node].parent as usize;
        if atomic::add_acq_rel(&mut arrivals[node], 1) == 0 {
            return;
        }
        let [left, right] = nodes[node].children.map(|child| nodes[child as usize].bounds);
        nodes[node].bounds = left.union(right);
    }
}

/// The sphere that a ray hits first, and how far away.
#[device]
pub fn first_hit<'a>(nodes: &[Node], spheres: &'a [Sphere], ray: Ray) -> Option<(&'a Sphere, f32)> {
    // Each level takes a bit of the 64 in a key.
    let (mut stack, mut depth, mut first) = ([0u32; 64], 1, None);
    while depth > 0 {
        depth -= 1;
        let index = stack[depth] as usize;
        let nearest = first.map_or(f32::INFINITY, |(_, distance)| distance);
        if let Some(leaf) = index.checked_sub(spheres.len() - 1) {
            let distance = spheres[leaf].intersect(ray).filter(|&distance| distance < nearest);
            first = distance.map(|distance| (&spheres[leaf], distance)).or(first);
        } else if nodes[index].bounds.is_hit(ray, nearest) {
            stack[depth..][..2].copy_from_slice(&nodes[index].children);
            depth += 2;
        }
    }
    first
}
