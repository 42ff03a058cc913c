//! Panics say what Rust's say, formatted by Rust.

use std::fmt;

use warpsmith::prelude::*;

use crate::edges::Below;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
enum Reading {
    Missing,
    Value { at: (u8, i128), level: f32 },
}

#[derive(DeviceType)]
struct Celsius(f64);

impl fmt::Display for Celsius {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}°C", self.0)
    }
}

#[device]
impl Reading {
    fn check(&self) {
        assert!(*self == Reading::Missing, "unexpected {self:#?}");
    }
}

agree! {
    fn each_macro_has_stds_words(which: Below<13>) -> u8 {
        let n = which.0;
        match n {
            0 => panic!(),
            1 => panic!("plain {{text}}"),
            2 => unreachable!(),
            3 => unreachable!("at {n}"),
            4 => todo!(),
            5 => unimplemented!("for {}", n),
            6 => assert!(n < 2 && [n, 1][0] != 6),
            7 => assert!(n == 0, "n is {n}"),
            8 => assert_eq!(n + 1, 3),
            9 => assert_ne!((n, 1.5), (9, 1.5), "both are {}", "nine"),
            10 => debug_assert!(n == 0),
            11 => std::debug_assert_eq!(n, 0, "in debug"),
            _ => assert!(true, "{}", 1 / (n - 12)),
        }
        n
    }

    fn format_syntax_is_rusts(which: Below<7>, x: f32) -> u8 {
        let (n, width, items) = (which.0, 9, [1i8, -2, 3]);
        match n {
            0 => panic!("{x:>width$.2} {x:+e} {n:#06x} {0:}<5} {1:?} {0}", 'é', true),
            1 => panic!("{:.*} {name:^1$}", 3, 7, name = x),
            2 => panic!("{:?} {:?} {:?}", &items[1..], &mut [n][..], Some(&items)),
            3 => panic!("{} {:?}", Celsius(x as f64), (half::f16::from_f32(x), u128::MAX, 1..3, n.cmp(&2))),
            4 => Reading::Value { at: (n, -5), level: x }.check(),
            5 => panic!("{}", if x > 0.0 { "positive" } else { "not" }),
            _ => {}
        }
        n
    }

    fn text_stays_text(fail: bool) -> bool {
        assert!(!fail, "\"); }} */ \\ \n#error %s «type 0»¦ {}", "\0\"");
        fail
    }

    fn unwrap_and_expect(which: Below<3>) -> u8 {
        let none = which.0.checked_sub(2);
        if which.0 == 0 { none.unwrap() } else { none.expect("a \"big\" number") }
    }
}

#[test]
fn a_message_too_large_to_report_says_so() {
    #[kernel]
    fn complain(items: &[u32]) {
        panic!("{items:?}");
    }
    let dev = Device::auto().unwrap();
    complain(&dev.zeros(100_000).unwrap()).launch(&dev, 1).unwrap();
    let error = dev.sync().unwrap_err().to_string();
    assert!(error.ends_with("0, 0] (the values were too large to report whole)"), "{error}");
}
