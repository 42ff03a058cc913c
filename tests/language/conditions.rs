//! `#[cfg]` and `#[cfg_attr]` inside a function. The expected values come from plain functions, which
//! rustc alone has configured.

use warpsmith::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Record {
    kept: u32,
    #[cfg(not(test))]
    dropped: u32,
}

#[device]
macro_rules! by_profile {
    () => {{
        #[cfg(debug_assertions)]
        let value = 1;
        #[cfg(not(debug_assertions))]
        let value = 2;
        value
    }};
}

/// Compares each function in a kernel with a copy that has no attribute.
macro_rules! configured {
    ($(fn $name:ident($x:ident: u32) -> u32 $body:block)*) => {$(
        #[test]
        fn $name() -> warpsmith::Result<()> {
            fn plain($x: u32) -> u32 $body
            #[device]
            fn subject($x: u32) -> u32 $body
            #[kernel]
            fn each(items: &mut [u32]) {
                items[thread::global_id()] = subject(items[thread::global_id()]);
            }
            let (dev, inputs) = (Device::auto()?, [0, 1, 2, 77]);
            let mut items = dev.upload(&inputs)?;
            each(&mut items).launch(&dev, Grid::new(1, 4))?;
            assert_eq!(items.to_vec()?, inputs.map(plain));
            assert_eq!(inputs.map(subject), inputs.map(plain));
            Ok(())
        }
    )*};
}

#[device]
fn weighted(#[cfg(false)] missing: Missing, a: u32, #[cfg(test)] b: u32) -> u32 {
    a + 10 * b
}

#[device]
impl Record {
    #[cfg(not(test))]
    fn plus(&self) -> u32 {
        missing!()
    }

    #[cfg_attr(test, cfg(true))]
    fn plus(&self, #[cfg(not(test))] missing: u8, more: u32) -> u32 {
        self.kept + more
    }
}

configured! {
    fn statements_come_and_go(x: u32) -> u32 {
        #[cfg(test)]
        let mut x = x + 1;
        #[cfg(not(test))]
        let x = Vec::new();
        #[cfg(all(test, target_pointer_width = "16"))]
        missing!();
        #[cfg(test)]
        #[cfg(false)]
        return 0;
        #[cfg(false)]
        fn x() {}
        #[cfg(any(unix, windows))]
        if x > 1 { x *= 3 }
        #[cfg(test)]
        { x + by_profile!() }
        #[cfg(not(test))]
        { 0 }
    }

    fn members_of_lists_come_and_go(x: u32) -> u32 {
        let record = Record { #[cfg(test)] kept: x, #[cfg(not(test))] dropped: 5 };
        let Record { kept, #[cfg(not(test))] dropped } = record;
        let array = [#[cfg(false)] 1, 2, #[cfg(test)] 3, #[cfg(false)] 4];
        let (only,) = (#[cfg(false)] 1, 9);
        let closure = |#[cfg(false)] missing: u8, y: u32| y + 1;
        assert_eq!([#[cfg(test)] 1, #[cfg(not(test))] 2].len(), 1);
        match x {
            #[cfg(not(test))]
            0 => 1,
            #[cfg(test)]
            1 => weighted(#[cfg(false)] 0, kept, #[cfg(test)] array[0]),
            _ => record.plus(#[cfg(false)] 0, closure(only) * array.len() as u32),
        }
    }

    fn cfg_attr_gives_or_withholds_attributes(x: u32) -> u32 {
        #[cfg_attr(test, allow(unused_mut), cfg_attr(true, cfg(false)))]
        let x = 1000;
        #[cfg_attr(not(test), cfg(false))]
        let x = x + 1;
        x
    }
}

#[test]
fn kernels_and_closures_are_configured() -> warpsmith::Result<()> {
    #[kernel]
    fn subject(f: impl Fn(u32) -> u32, #[cfg(not(test))] missing: &[u8], out: &mut [u32]) {
        #[cfg_attr(test, unroll(2))]
        #[cfg_attr(not(test), unroll(3))]
        for i in 0..4 {
            out[i] = f(i as u32);
        }
    }
    let (dev, k) = (Device::auto()?, 10u32);
    let f = device_fn!(move |x: u32| {
        #[cfg(not(test))]
        let x = missing;
        x * k
    });
    let mut out = dev.zeros(4)?;
    let launch = subject(f, &mut out);
    assert!(launch.cuda_source()?.contains("unroll"));
    launch.launch(&dev, Grid::new(1, 1))?;
    assert_eq!(out.to_vec()?, [0, 10, 20, 30]);
    Ok(())
}
