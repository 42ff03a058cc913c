//! The traits of std that operators and derives stand on. They cannot be given twins, so the runtime
//! has a *device trait* of each, whose constants name the device's versions of the methods.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit::Visit;
use syn::{Block, Ident, Item, ItemImpl, Path, PathArguments, TraitBound};

use crate::syntax::{allow_lints, last_ident, private};

const BY_MODULE: [(&str, &str); 6] = [
    ("clone", "Clone"),
    ("cmp", "PartialEq PartialOrd Ord"),
    ("convert", "From Into TryFrom TryInto"),
    ("default", "Default"),
    ("iter", "Iterator DoubleEndedIterator ExactSizeIterator IntoIterator Sum Product"),
    (
        "ops",
        "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Index IndexMut AddAssign SubAssign \
         MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign",
    ),
];

/// The path of the trait in std, if `name` is one that has a device trait.
pub fn original(name: &Ident) -> Option<TokenStream> {
    let (module, _) =
        BY_MODULE.iter().find(|(_, names)| names.split(' ').any(|known| name == known))?;
    let module = Ident::new(module, Span::call_site());
    Some(quote!(::core::#module::#name))
}

/// The device trait that a bound on the trait `name` needs beside it.
pub fn device_trait_for_bound(name: &Ident) -> Option<Ident> {
    if name == "Eq" {
        return Some(Ident::new("PartialEq", name.span()));
    }
    if name == "FusedIterator" {
        return Some(Ident::new("Iterator", name.span()));
    }
    original(name).map(|_| name.clone())
}

/// Whether the trait `name` is one of those that say how a type is iterated over.
pub fn iterates(name: &Ident) -> bool {
    original(name).is_some() && name.to_string().ends_with("Iterator") || name == "FusedIterator"
}

/// The trait of the operator whose method is `method`.
pub fn operator_with(method: &str) -> Option<&'static str> {
    let (_, operators) = BY_MODULE.iter().find(|(module, _)| *module == "ops")?;
    operators.split(' ').find(|name| method_of_operator(name).is_some_and(|own| own == method))
}

/// The method of the trait `name`, if that is an arithmetic or bit operator's.
pub fn method_of_operator(name: &str) -> Option<String> {
    let (_, operators) = BY_MODULE.iter().find(|(module, _)| *module == "ops")?;
    let is_operator = operators.split(' ').any(|known| known == name) && !name.starts_with("Index");
    is_operator.then(|| name.replace("Assign", "_assign").to_lowercase())
}

/// Items that compile only if each trait that `item` names as one of std's, in a bound or as the
/// trait of an `impl`, is std's.
pub fn confirm_traits(item: &Item) -> TokenStream {
    #[derive(Default)]
    struct Finder(Vec<Path>);
    impl Finder {
        fn add(&mut self, path: &Path) {
            let path = without_arguments(path);
            if device_trait_for_bound(last_ident(&path)).is_some() && !self.0.contains(&path) {
                self.0.push(path);
            }
        }
    }
    impl Visit<'_> for Finder {
        fn visit_trait_bound(&mut self, bound: &TraitBound) {
            self.add(&bound.path);
            syn::visit::visit_trait_bound(self, bound);
        }
        fn visit_item_impl(&mut self, block: &ItemImpl) {
            block.trait_.iter().for_each(|(_, path, _)| self.add(path));
            syn::visit::visit_item_impl(self, block);
        }
        fn visit_block(&mut self, _: &Block) {}
    }
    let mut finder = Finder::default();
    finder.visit_item(item);
    finder.0.iter().map(|path| confirm(path, &quote!(traits))).collect()
}

/// An item that compiles only if the derive at `path` is std's.
pub fn confirm_derive(path: &Path) -> TokenStream {
    confirm(path, &quote!(derives))
}

/// The last import is ambiguous if `path` is not the item of that name in the runtime's `list`.
fn confirm(path: &Path, list: &TokenStream) -> TokenStream {
    let (name, private, allow_lints) = (last_ident(path), private(), allow_lints());
    let import = (path.segments.len() > 1).then(|| quote!(use #path;));
    quote!(#allow_lints const _: () = { #import { use #private::std_names::#list::*; use #name as _; } };)
}

pub fn without_arguments(path: &Path) -> Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    path
}
