//! The macros that are known by name: std's, and `ptx!`. Any other is taken for a `#[device]` one.

use proc_macro2::TokenTree;
use syn::{Ident, Macro, Path};

use crate::syntax::last_ident;

const TRANSLATED: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    matches panic print println ptx todo unimplemented unreachable";
const CONSTANT: &str = "cfg column compile_error concat env file include_bytes include_str line \
    module_path offset_of option_env stringify";
const HOST_ONLY: &str = "addr_of addr_of_mut asm cfg_select dbg eprint eprintln format format_args \
    include pin thread_local vec write writeln";
/// Those that an expression such as `!(a || b)` can follow.
const KEYWORDS: &str = "break else if in match mut return while";

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| name == known)
}

/// Whether every macro of this name is taken for std's.
pub fn is_reserved(name: &Ident) -> bool {
    let name = name.to_string();
    [TRANSLATED, CONSTANT, HOST_ONLY].iter().any(|list| is_in(list, &name))
}

pub fn is_location(name: &Ident) -> bool {
    is_in("column file line", &name.to_string())
}

/// Whether rustc can evaluate the call, so that it does not matter whose macro the name means.
pub fn is_constant(call: &Macro) -> bool {
    is_in(CONSTANT, &last_ident(&call.path).to_string())
}

/// Whether the macro's arguments are code that a kernel runs.
pub fn is_translated(name: &Ident) -> bool {
    is_in(TRANSLATED, &name.to_string())
}

pub fn is_in_std(path: &Path) -> bool {
    let root = &path.segments[0].ident;
    path.segments.len() > 1 && (root == "core" || root == "std")
}

pub fn is_known(call: &Macro) -> bool {
    is_reserved(last_ident(&call.path)) || is_in_std(&call.path)
}

/// The name of the macro whose arguments would follow these tokens.
pub fn called_after(tokens: &[TokenTree]) -> Option<&Ident> {
    match tokens {
        [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' => {
            (!is_in(KEYWORDS, &name.to_string())).then_some(name)
        }
        _ => None,
    }
}
