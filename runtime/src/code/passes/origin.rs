//! Confirms that a twin stands for the function that the host would call.

use std::any::type_name;

use crate::code::function::{Fill, Function, MethodCall, mismatch};
use crate::code::ir::Hole;
use crate::code::link::LinkError;
use crate::code::program::Location;
use crate::code::types::{Shape, Type};

/// Where the twins of std's functions are.
const STD_TWINS: &str = "warpsmith::lang::";
/// The trait by which a shadow has an operator's twin in scope.
const OPERATOR_TWINS: &str = "::__Operator::";
/// Where their originals are.
const STD_CRATES: [&str; 5] = ["core::", "std::", "half::", "glam::", "num_complex::"];

pub fn confirm(function: &Function, hole: &Hole) -> Result<(), LinkError> {
    let (Hole::Origin(fill, site) | Hole::Method(fill, site)) = *hole else { return Ok(()) };
    match function.fill(fill) {
        Fill::Origin(names) => {
            let [host, twin] = names();
            confirm_path(host, twin, function.reported_at(site))
        }
        Fill::Method(call) => confirm_method(call, function.reported_at(site)),
        other => mismatch(other),
    }
}

/// Refuses a call of a trait's method if the type has an inherent one of that name without a twin.
fn confirm_method(call: MethodCall, at: Location) -> Result<(), LinkError> {
    let MethodCall { callee, name, owner, hiders } = call;
    let of_iterator = || callee().iterated_receiver().map(|iterable| iterable.hiders);
    match hiders.or(callee().receiver.hiders).map(|hiders| hiders()).or_else(of_iterator) {
        Some(hiders) if hiders.include(owner, name) => Err(LinkError::HostMethod {
            owner: (owner.name)(),
            name,
            hidden: hiders.trait_name,
            at,
        }),
        _ => Ok(()),
    }
}

/// Compares the type names of a function and of the twin that was found by its path. std does not
/// promise how those are spelt, so whatever is not recognised as a pair is refused.
fn confirm_path(host: &'static str, twin: &str, at: Location) -> Result<(), LinkError> {
    let (called, twin) = (definition(host), definition(twin));
    let hidden =
        twin.strip_suffix("::__dev").map_or_else(|| twin.replace("__d_", ""), str::to_owned);
    let is_stds = hidden.starts_with(STD_TWINS) || hidden.contains(OPERATOR_TWINS);
    let name = |path: &str| path.rsplit("::").next().unwrap_or_default().replace("r#", "");
    let is_pair = called.replace("r#", "") == hidden.replace("r#", "")
        || (is_stds
            && STD_CRATES.iter().any(|root| called.starts_with(root))
            && name(&called) == name(&hidden));
    if is_pair {
        return Ok(());
    }
    let hidden = if is_stds { format!("std's `{}`", name(&hidden)) } else { format!("`{hidden}`") };
    Err(LinkError::HostFunction { name: host, hidden, at })
}

/// The variant of `ty` that a function makes, if its type's name is that of a constructor.
pub fn constructed_variant(ty: &Type, function: &str) -> Option<usize> {
    let (owner, variants) = match &ty.shape {
        Shape::Option(..) => (type_name::<Option<()>>(), vec!["None", "Some"]),
        Shape::Struct(identity, _) => ((identity.full_name)(), vec![""]),
        Shape::Enum(identity, _, variants) => {
            ((identity.full_name)(), variants.iter().map(|variant| variant.name).collect())
        }
        _ => return None,
    };
    let path = definition(function).replace("r#", "");
    let name = path
        .strip_suffix("::{{constructor}}")?
        .strip_prefix(&definition(owner).replace("r#", ""))?;
    variants.iter().position(|known| *known == name.trim_start_matches("::"))
}

/// The path of a function's definition, without generic arguments: `Trait::f` of `<T as Trait<U>>::f`.
fn definition(type_name: &str) -> String {
    let text = type_name.replace("->", "");
    let (mut path, mut depth) = (String::new(), 0);
    // How deep in angle brackets the path's own text is.
    let mut own_depth = 0;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '<' => depth += 1,
            '>' => {
                depth -= 1;
                own_depth = own_depth.min(depth);
            }
            ' ' if depth == 1 && path.is_empty() && text[at..].starts_with(" as ") => {
                characters.nth("as".len());
                own_depth = 1;
            }
            _ if depth == own_depth => path.push(character),
            _ => {}
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use std::any::type_name_of_val;

    use super::definition;

    #[test]
    fn rustc_spells_type_names_as_expected() {
        type Nested = Option<fn(u8) -> Vec<u8>>;
        let path = |name| definition(name);
        assert_eq!(path(type_name_of_val(&std::mem::take::<Nested>)), "core::mem::take");
        assert_eq!(path(type_name_of_val(&Nested::is_some)), "core::option::Option::is_some");
        assert_eq!(path(type_name_of_val(&u8::count_ones)), "core::num::::count_ones");
        assert_eq!(
            path(type_name_of_val(&Some::<Nested>)),
            "core::option::Option::Some::{{constructor}}"
        );
        let from = <Option<Nested> as From<Nested>>::from;
        assert_eq!(path(type_name_of_val(&from)), "core::convert::From::from");
    }
}
