//! References, subslices, coercions, and how long temporaries live.

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(DeviceType)]
struct Window<'a> {
    items: &'a mut [u32],
    scale: &'a u32,
}

#[device]
impl<'a> Window<'a> {
    fn scaled(&mut self, i: usize) -> &mut u32 {
        self.items[i] *= self.scale;
        &mut self.items[i]
    }

    fn into_tail(self) -> &'a mut [u32] {
        &mut self.items[1..]
    }
}

#[derive(DeviceType)]
enum List<'a> {
    Link(u32, &'a List<'a>),
    End,
}

#[device]
fn sum(items: &[u32]) -> u32 {
    let mut total = 0;
    for i in 0..items.len() {
        total += items[i];
    }
    total
}

#[device]
fn bump(mut x: u32, by: &u32) -> u32 {
    x += by;
    x
}

#[device]
fn larger<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 {
    if *a > *b { a } else { b }
}

const STEP: u32 = 4;

#[device]
fn promoted(which: u8) -> &'static [u32] {
    match which {
        0 => &[],
        1 => &[1, STEP],
        _ => &[STEP * 2, 3, 4],
    }
}

agree! {
    fn writes_go_through_references(a: Below<3>, b: Below<3>) -> (u32, u32, u32) {
        let (mut a, mut b) = (a.0 as u32, b.0 as u32);
        *larger(&mut a, &mut b) += 10;
        let mut target = &mut a;
        let outer = &mut target;
        **outer += 100;
        *outer = &mut b;
        **outer += 1000;
        (a, b, bump(a, &b) + a)
    }

    fn subslices_are_checked(form: Below<7>, from: Below<7>, to: Below<7>) -> u32 {
        let (all, from, to) = ([1, 20, 300, 4000], from.0 as usize, to.0 as usize);
        let to = if to == 6 { usize::MAX } else { to };
        sum(match form.0 {
            0 => &all[from..to],
            1 => &all[from..],
            2 => &all[..to],
            3 => &all[from..=to],
            4 => &all[..=to],
            5 => &all[..][1..][from..to],
            _ => { let range = from..to; &all[range.start..range.end] }
        })
    }

    fn structs_hold_references(i: Below<4>) -> [u32; 4] {
        let mut items = [1, 2, 3, 4];
        let mut window = Window { items: &mut items[1..], scale: &10 };
        *window.scaled(i.0 as usize) += 5;
        window.into_tail()[0] += 100;
        items
    }

    fn types_may_refer_to_themselves(x: u8) -> u32 {
        let last = List::Link(x as u32, &List::End);
        let (mut node, mut total) = (&List::Link(1000, &last), 0);
        while let List::Link(value, next) = node {
            total += value;
            node = next;
        }
        total
    }

    fn references_coerce(x: Below<2>) -> [u32; 6] {
        let (short, mut long) = ([1, 2], [3, 4, 5]);
        let chosen: &[u32] = if x.0 == 0 { &short } else { &long };
        let rows: [&[u32]; 2] = [&short, &long];
        let maybe: Option<&[u32]> = Some(&short);
        let mut view: &[u32] = &short;
        let first = [sum(chosen), sum(&&rows[1]), sum(maybe.unwrap()), bump(1, &&&7)];
        if x.0 == 1 { view = &[9, 9]; }
        [first[0], first[1], first[2], first[3], sum(view), sum(&mut long) + sum(&short as &[u32])]
    }

    fn temporaries_live_as_long_as_rusts(x: Below<3>) -> (u32, u32, u32) {
        let x = x.0 as u32;
        let extended = if x == 0 { &[bump(x, &1), 2] } else { &[x, bump(x, &5)] };
        let changed = match x { 0 => &mut bump(1, &2), _ => &mut 7 };
        let noise = [bump(x, &100); 16];
        *changed += noise[x as usize];
        let mut total = 0;
        for item in [x, x + 1].iter().chain(&[noise[3]]) { total += item; }
        (sum(extended), *changed, total + sum(promoted(x as u8)))
    }
}
