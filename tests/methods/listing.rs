//! Every twin has a test, and a place in docs/methods.md.

use std::collections::BTreeSet;
use std::fs;

use warpsmith::__private::CATALOGUE;

use crate::probe::Rows;
use crate::{conversions, floats, integers, iterators, options, slices, text, wrappers};

fn names(lists: &[&[&'static str]]) -> BTreeSet<&'static str> {
    lists.concat().into_iter().collect()
}

fn rows_that_test(heading: &str) -> Vec<&'static str> {
    match heading {
        "All numbers" | "Integers" | "Signed integers" | "Unsigned integers" => {
            integers::Named::rows()
        }
        "All floats" | "`f32` and `f64`" => floats::Named::rows(),
        "`f16` and `bf16`" => <(floats::NamedHalf, conversions::Conversions)>::rows(),
        "`bool`" => options::Bools::rows(),
        "`char`" => text::Chars::rows(),
        "`char` and `u8`" => text::AsciiChars::rows(),
        "`Option`" => options::Options::rows(),
        "`Result`" => options::Results::rows(),
        "`Ordering`" => options::Orderings::rows(),
        "`Wrapping`" => wrappers::Wrapped::rows(),
        "`NonZero`" | "Unsigned `NonZero`" => wrappers::Positive::rows(),
        "Signed `NonZero`" => wrappers::Signed::rows(),
        "Slices and arrays" => slices::Slices::rows(),
        "Slices as arrays" => slices::Chunks::rows(),
        "The order of a slice" => <(slices::Moving, slices::Sorting)>::rows(),
        "Slices of `u8`" => text::Bytes::rows(),
        "Ranges" => slices::Ranges::rows(),
        "Iterators over slices and arrays"
        | "Iterators over `Option` and `Result`"
        | "Iterators"
        | "Functions of `iter`" => iterators::Iterators::rows(),
        "Functions of `mem`, `cmp` and `array`" => options::Functions::rows(),
        _ => panic!("no probe is known to test {heading}"),
    }
}

#[test]
fn every_twin_is_called_by_a_probe() {
    for (heading, lists) in CATALOGUE {
        let rows = rows_that_test(heading).join(" ");
        let words: BTreeSet<_> = rows.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let untested: Vec<_> = names(lists).into_iter().filter(|x| !words.contains(x)).collect();
        assert!(untested.is_empty(), "{heading}: nothing tests {untested:?}");
    }
}

#[test]
fn the_manual_lists_every_twin() {
    const TABLE_HEAD: &str = "| On | A kernel can call |\n|---|---|\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/methods.md");
    let manual = include_str!("../../docs/methods.md");
    let (before, rest) = manual.split_once(TABLE_HEAD).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();

    let row = |(heading, lists): &(&str, &[&[&'static str]])| {
        format!("| {heading} | `{}` |\n", Vec::from_iter(names(lists)).join("` `"))
    };
    let table: String = CATALOGUE.iter().map(row).collect();
    let current = format!("{before}{TABLE_HEAD}{table}\n{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(manual == current, "run `UPDATE_DOCS=1 cargo test --test methods manual`");
    }
}
