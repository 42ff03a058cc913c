//! A library's prelude that includes ours.

#![deny(warnings)]

use reexporter::own_item;
use reexporter::prelude::*;
use warpsmith::Result;

mod program;

#[test]
fn the_prelude_can_be_imported_in_a_function() {
    mod bare {
        pub fn doubled() -> Vec<u32> {
            use reexporter::prelude::*;

            #[kernel]
            fn double(items: &mut [u32]) {
                items[thread::global_id()] = items[thread::global_id()].saturating_mul(2);
            }
            let dev = Device::auto().unwrap();
            let mut items = dev.upload(&[1, 2]).unwrap();
            double(&mut items).launch(&dev, Grid::new(1, 2)).unwrap();
            items.to_vec().unwrap()
        }
    }
    assert_eq!(bare::doubled(), [2, 4]);
}
