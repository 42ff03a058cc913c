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

    fn zero_sized_fields_of_one_type(byte: u8) -> (u8, u8, u8) {
        let (beside, nested, array) = ((byte, (), ()), ((), (byte, ())), ([(); 3], byte));
        (beside.0, nested.1.0, array.1)
    }

    fn zip_makes_tuples_that_rust_reorders(byte: u8, wide: u64) -> (usize, u64) {
        let units = [(); 2].into_iter().zip([byte; 3]).map(|pair| pair.1).count();
        let mut total = 0;
        for pair in [byte; 2].into_iter().zip([wide; 2]) {
            let pair: (u8, u64) = pair;
            total ^= pair.1 >> (pair.0 & 7);
        }
        (units, total)
    }

    fn pointer_sized_integers_beside_their_64_bit_twins(wide: i64, byte: u8) -> (u64, usize) {
        assert!(byte != 1, "{wide} {} {:?}", wide as isize, (wide as u64, [wide as usize]));
        let (fixed, sized) = ((byte, wide as u64, byte), (byte, wide as usize, byte));
        (fixed.1, sized.1)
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

#[test]
fn zero_sized_fields_of_one_type_can_be_in_a_parameter() {
    #[kernel]
    fn first(value: (u8, (), ()), out: &mut [u8]) {
        out[0] = value.0;
    }
    let device = Device::auto().unwrap();
    let mut out = device.zeros(1).unwrap();
    first((7, (), ()), &mut out).launch(&device, Grid::new(1, 1)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [7]);
}

agree! {
    fn a_place_matches_on_what_its_value_indexes(a: u8, b: u8) -> [u8; 2] {
        let mut x = [a, b];
        x[match x { [0, _] => 0, _ => 1 }] = x[1] ^ 1;
        x[match x { [_, 0] => 0, _ => 1 }] ^= x[0];
        x
    }
}

// NVIDIA's assembler gets these wrong in some versions.
agree! {
    fn a_product_of_odd_numbers_is_odd(a: u32, b: u32) -> u32 {
        (a | 1).wrapping_mul(b | 1) & 1
    }

    fn a_narrow_extremum_is_compared(a: u16, b: i16) -> (bool, bool) {
        (a.max(1) == 1, b.min(-5) == -5)
    }
}
