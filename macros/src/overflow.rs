//! Whether the crate being compiled checks for overflow. Stable Rust has no `cfg` for that.

use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;

/// A constant expression that says so.
pub fn checks() -> TokenStream {
    static FLAG: LazyLock<Option<bool>> =
        LazyLock::new(|| flag(crate::rustc::ARGUMENTS.iter().cloned()));
    FLAG.map_or(quote!(::core::cfg!(debug_assertions)), |is_on| quote!(#is_on))
}

/// The value of the last `-C overflow-checks`.
fn flag(mut arguments: impl Iterator<Item = String>) -> Option<bool> {
    let mut is_on = None;
    while let Some(argument) = arguments.next() {
        let Some(option) = codegen_option(&argument) else { continue };
        let option = if option.is_empty() { arguments.next()? } else { option.to_owned() };
        let (name, value) = option.split_once('=').unwrap_or((&option, "yes"));
        if name.replace('_', "-") == "overflow-checks" {
            is_on = Some(["y", "yes", "on", "true"].contains(&value));
        }
    }
    is_on
}

/// What follows `-C` or `--codegen` in this argument. Flags without values may come first, as in `-OC`.
fn codegen_option(argument: &str) -> Option<&str> {
    match argument.strip_prefix("--codegen") {
        Some(rest) => Some(rest.trim_start_matches('=')),
        None => argument.strip_prefix('-')?.trim_start_matches(['O', 'g', 'v']).strip_prefix('C'),
    }
}

#[cfg(test)]
mod tests {
    fn flag(line: &str) -> Option<bool> {
        super::flag(line.split(' ').map(String::from))
    }

    #[test]
    fn every_spelling_is_read_and_the_last_wins() {
        assert_eq!(flag("rustc -C opt-level=3 -C debug-assertions=on lib.rs"), None);
        assert_eq!(flag("rustc -C overflow-checks lib.rs"), Some(true));
        assert_eq!(flag("rustc -OCoverflow_checks=y"), Some(true));
        assert_eq!(flag("rustc --codegen overflow-checks=no"), Some(false));
        assert_eq!(
            flag("rustc -C overflow-checks=on --codegen=overflow-checks=false"),
            Some(false)
        );
    }
}
