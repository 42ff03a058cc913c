//! Fills the holes of a template, which are between backticks.
//!
//! | Hole | Becomes |
//! |---|---|
//! | `X`, `~X` | an exact or a hinted expression of type X |
//! | `:X` | the type |
//! | `&X`, `mut X` | a place, which stays borrowed |
//! | `[X]`, `mut [X]` | an array or slice, which stays borrowed |
//! | `held X` | an expression whose variables stay borrowed |
//! | `\|X, &Y\| Z` | a closure |
//! | `static X` | a borrowed constant |
//! | `below 3` | a `usize` below that |
//! | `range X`, `iterator X`, `sized X` | an iterator; the last has a length and can be reversed |
//!
//! A type is a scalar's name, `Mixed`, `Level`, `Ordering`, `X?` (an option), `X#` (an array of
//! three), `X*Y` (a pair) or a letter. T is the wanted type, E what it holds, S and U its signed and
//! unsigned forms, and L an integer that it can hold. The other letters are chosen once for each use
//! of the template: A and B are any types, I and J integers, F a float, N a number, K a scalar.

use std::collections::HashMap;

use crate::Generator;
use crate::control::Parameter;
use crate::forms;
use crate::patterns::Mode;
use crate::scope::Access;
use crate::types::{Int, Type, USIZE};

type Letters<'t> = HashMap<&'t str, Type>;

impl Generator {
    /// Like `expand`, but the borrows end with the text.
    pub fn expand_alone(&mut self, template: &str, wanted: &Type) -> String {
        self.scoped(|this| this.expand(template, wanted))
    }

    pub fn expand(&mut self, template: &str, wanted: &Type) -> String {
        let mut letters = Letters::from([("T", wanted.clone())]);
        let mut text = String::new();
        for (at, piece) in template.split('`').enumerate() {
            if at % 2 == 1 {
                text += &self.hole(piece, &mut letters);
                continue;
            }
            // A panic's line is that of a method's name, but that of an operator's left operand.
            if at > 0 && piece.starts_with(['.', ' ']) && !piece.starts_with("..") && self.one_in(6)
            {
                text.push('\n');
            }
            text += piece;
        }
        text
    }

    fn hole<'t>(&mut self, hole: &'t str, letters: &mut Letters<'t>) -> String {
        if let Some((parameters, result)) =
            hole.strip_prefix('|').and_then(|rest| rest.split_once("| "))
        {
            let parameters = parameters.split(", ").filter(|name| !name.is_empty()).map(|name| {
                let mode =
                    if name.starts_with('&') { Mode::Behind(Access::Read) } else { Mode::Value };
                Parameter { ty: self.named_type(name.trim_start_matches('&'), letters), mode }
            });
            let (parameters, result): (Vec<_>, _) =
                (parameters.collect(), self.named_type(result, letters));
            return self.closure(&parameters, &result, false);
        }
        if let Some(limit) = hole.strip_prefix("below ") {
            return format!("({} % {limit})", self.exact(&USIZE));
        }
        let start = hole.rfind([' ', '~', ':', '&', '[']).map_or(0, |at| at + 1);
        let ty = self.named_type(hole[start..].trim_end_matches(']'), letters);
        match &hole[..start] {
            "" => self.exact(&ty),
            "~" => self.hinted(&ty),
            ":" => ty.to_string(),
            "&" => self.borrowed(&ty, Access::Read),
            "mut " => self.borrowed(&ty, Access::Write),
            "[" => self.borrowed_sequence(&ty, Access::Read),
            "mut [" => self.borrowed_sequence(&ty, Access::Write),
            "held " => self.holding(|this| this.exact(&ty)),
            "static " => self.borrowed_constant(&ty),
            "range " => self.one_of(forms::RANGES, &ty),
            "iterator " => self.iterator(&ty),
            "sized " => self.sized_iterator(&ty),
            _ => panic!("`{hole}` is no kind of hole"),
        }
    }

    pub fn one_of(&mut self, templates: &[&str], wanted: &Type) -> String {
        let template = self.pick(templates);
        self.expand(template, wanted)
    }

    fn iterator(&mut self, item: &Type) -> String {
        if item.is_int() && self.one_in(3) {
            return self.one_of(forms::RANGE_ITERATORS, item);
        }
        let adapted =
            (!self.one_in(3)).then(|| self.nested(|this| this.one_of(forms::ADAPTORS, item)));
        adapted.flatten().unwrap_or_else(|| self.sized_iterator(item))
    }

    fn sized_iterator(&mut self, item: &Type) -> String {
        let adapted = self.nested(|this| this.one_of(forms::SIZED_ADAPTORS, item));
        adapted.unwrap_or_else(|| self.one_of(forms::SOURCES, item))
    }

    fn named_type<'t>(&mut self, name: &'t str, letters: &mut Letters<'t>) -> Type {
        if let Some((left, right)) = name.split_once('*') {
            return Type::Tuple(vec![
                self.named_type(left, letters),
                self.named_type(right, letters),
            ]);
        } else if let Some(value) = name.strip_suffix('?') {
            return self.named_type(value, letters).optional();
        } else if let Some(element) = name.strip_suffix('#') {
            return Type::Array(Box::new(self.named_type(element, letters)), 3);
        } else if let Some(known) = letters.get(name) {
            return known.clone();
        }
        let ty = match (name, &letters["T"]) {
            ("A" | "B", _) => self.any_type(),
            ("I" | "J", _) => self.type_where(Type::is_int),
            ("F", _) => self.type_where(|ty| matches!(ty, Type::Float(_))),
            ("N", _) => self.type_where(Type::is_number),
            ("K", _) => self.type_where(Type::is_scalar),
            ("E", Type::Option(element) | Type::Array(element, _)) => (**element).clone(),
            ("S" | "U", Type::Int(int)) => Type::Int(Int { signed: name == "S", ..*int }),
            ("L", Type::Int(int)) => {
                self.type_where(|ty| matches!(ty, Type::Int(other) if int.holds(*other)))
            }
            _ => {
                let mut named =
                    Type::scalars().into_iter().chain([Type::Mixed, Type::Level, Type::Ordering]);
                named
                    .find(|ty| ty.to_string() == name)
                    .unwrap_or_else(|| panic!("`{name}` is no type"))
            }
        };
        letters.insert(name, ty.clone());
        ty
    }
}
