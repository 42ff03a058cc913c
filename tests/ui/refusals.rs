//! What a kernel cannot do is a compile error at the user's line. `TRYBUILD=overwrite` accepts new wording.

use std::fs;

#[test]
fn mistakes_are_refused() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}

#[test]
fn no_headline_shows_an_internal_name() {
    let paths = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    let expected: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "stderr")).collect();
    assert!(expected.len() >= 80);
    for path in &expected {
        let errors = fs::read_to_string(path).unwrap();
        for headline in errors.lines().filter(|line| line.starts_with("error")) {
            let is_internal =
                ["__", "warpsmith::code", "warpsmith::lang", "Method<", "Hole<", "Call<", "Late<"]
                    .iter()
                    .any(|name| headline.contains(name));
            assert!(!is_internal, "{}: {headline}", path.display());
        }
    }
}
