//! The path by which generated code names the runtime. A procedural macro has no `$crate`, and the
//! user's crate may have the runtime only from another crate that re-exports it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

const NAME: &str = "warpsmith";

/// What the user's crate calls the runtime, if it is a dependency.
pub fn dependency() -> Option<String> {
    // The manifest also lists those that are optional, or only for tests.
    let is_linked = |name: &String| LINKED.is_empty() || LINKED.contains(name);
    match crate_name(NAME) {
        Ok(FoundCrate::Name(name)) => Some(name).filter(is_linked),
        // The runtime has its own name for itself.
        Ok(FoundCrate::Itself) => Some(NAME.to_owned()),
        // A build without cargo has no manifest.
        Err(_) => Some(NAME.to_owned()).filter(|name| LINKED.contains(name)),
    }
}

/// Failing an absolute path, the name that the prelude brings into scope.
pub fn get() -> TokenStream {
    match dependency().map(|name| vec![name]).or_else(reexport) {
        Some(names) => {
            let names = names.iter().map(|name| format_ident!("{name}"));
            quote!(#(::#names)*)
        }
        None => quote!(warpsmith),
    }
}

/// Lets a generated `mod`, which does not see the names around it, use that path too.
pub fn in_module(module: TokenStream) -> TokenStream {
    match dependency() {
        Some(_) => module,
        None => {
            let runtime = get();
            quote!(#runtime::__module_with_runtime! { #module })
        }
    }
}

/// The crates on rustc's command line. An editor gives none.
static LINKED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let name = |pair: &[String]| {
        let value = Some(&pair[1]).filter(|_| pair[0] == "--extern")?;
        Some(value.split('=').next()?.rsplit(':').next()?.to_owned())
    };
    crate::rustc::ARGUMENTS.windows(2).filter_map(name).collect()
});

/// A path such as `library::warpsmith` in this file, the crate's root, or an earlier file.
fn reexport() -> Option<Vec<String>> {
    static FILES: Mutex<BTreeMap<PathBuf, Option<Vec<String>>>> = Mutex::new(BTreeMap::new());
    static ROOT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        std::env::args_os().map(PathBuf::from).find(|path| path.extension() == Some("rs".as_ref()))
    });
    let mut files = FILES.lock().ok().filter(|_| !LINKED.is_empty())?;
    for file in proc_macro::Span::call_site().local_file().into_iter().chain(ROOT.clone()) {
        files.entry(file).or_insert_with_key(|file| {
            find_path(std::fs::read_to_string(file).ok()?.parse().ok()?, &[])
        });
    }
    files.values().find_map(Clone::clone)
}

/// `outer` is the path before the braces of a `use` that hold the tokens.
fn find_path(tokens: TokenStream, outer: &[String]) -> Option<Vec<String>> {
    let (mut path, mut colons) = (outer.to_vec(), 2);
    for token in tokens {
        if colons != 2 && !matches!(token, TokenTree::Punct(_)) {
            path.clear();
        }
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Punct(mark) if mark.as_char() == ',' && !outer.is_empty() => {
                (path, colons) = (outer.to_vec(), 2);
                continue;
            }
            TokenTree::Ident(name) if name == "use" => path.clear(),
            TokenTree::Ident(name) => {
                path.push(name.to_string());
                if name == NAME && LINKED.contains(&path[0]) {
                    return Some(path);
                }
            }
            TokenTree::Group(group) if let Some(found) = find_path(group.stream(), &path) => {
                return Some(found);
            }
            _ => path.clear(),
        }
        colons = 0;
    }
    None
}
