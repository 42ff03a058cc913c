//! What the random functions of tests/random/ once found wrong, each cut down.

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, PartialEq, DeviceType)]
enum Shape {
    Empty,
    Square(u8),
    Oblong { width: u8, height: u8 },
}

agree! {
    fn constant_none_of_an_enum_with_data(side: u8) -> (bool, bool, u8) {
        let alone = None::<Shape>.unwrap_or(Shape::Square(side));
        let (count, nested) = None::<(u8, Shape)>.unwrap_or((side, Shape::Empty));
        (alone == nested, alone == Shape::Oblong { width: side, height: 1 }, count)
    }

    fn take_leaves_the_default(value: u16) -> (u16, u16) {
        let mut place = value;
        (std::mem::take(&mut place), place)
    }

    fn a_range_index_panics_at_its_bracket(end: Below<6>) -> usize {
        ({
            let one = 1u8;
            [one, 2, 3]
        })[..end.0 as usize]
            .len()
    }
}
