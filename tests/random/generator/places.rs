//! Variables, and their fields and elements.

use crate::Generator;
use crate::scope::{Access, Kind};
use crate::types::Type;

#[derive(Clone)]
enum Step {
    Field(String),
    /// Into an array of this length, or into a slice.
    Index(Option<usize>),
}

#[derive(Clone)]
struct Path {
    root: usize,
    steps: Vec<Step>,
    ty: Type,
}

pub struct Place {
    pub text: String,
    pub ty: Type,
    /// The variable that it is part of.
    pub root: usize,
}

impl Generator {
    fn paths(&self, access: Access) -> Vec<Path> {
        let mut paths = Vec::new();
        for (root, variable) in self.scope.usable(access) {
            if let Kind::Value(ty, _) | Kind::Reference(ty, _) = variable.kind {
                add_paths(Path { root, steps: Vec::new(), ty }, &mut paths);
            }
        }
        paths
    }

    /// The types of the values that can be read here.
    pub fn types_in_scope(&self) -> Vec<Type> {
        self.paths(Access::Read).into_iter().map(|path| path.ty).filter(is_sized).collect()
    }

    pub fn place(&mut self, access: Access, suits: impl Fn(&Type) -> bool) -> Option<Place> {
        let mut paths = self.paths(access);
        paths.retain(|path| suits(&path.ty));
        // The later of two, to favour the variables that were just declared.
        let last = paths.len().checked_sub(1)?;
        let chosen = self.rng.usize(..=last).max(self.rng.usize(..=last));
        let Path { root, steps, ty } = paths.swap_remove(chosen);
        self.scope.note_use(root, access);

        let variable = self.scope.variables[root].clone();
        let mut text = variable.name.clone();
        if matches!(variable.kind, Kind::Reference(..)) && (steps.is_empty() || self.one_in(4)) {
            text = format!("(*{text})");
        }
        for step in steps {
            text += &match step {
                Step::Field(name) => format!(".{name}"),
                Step::Index(Some(len)) => {
                    let fixed = self.rng.usize(..len).to_string();
                    format!("[{}]", self.index(&len.to_string()).unwrap_or(fixed))
                }
                Step::Index(None) => {
                    let len = format!("{}.len()", variable.name);
                    format!("[{}]", self.index(&len).unwrap_or(format!("{len} / 2")))
                }
            };
        }
        Some(Place { text, ty, root })
    }

    /// A computed index that is nearly always below `len`, if there is room for one.
    fn index(&mut self, len: &str) -> Option<String> {
        let limit = if self.one_in(10) { "5" } else { len };
        self.nested(|this| this.expand_alone(&format!("`I` as usize % {limit}"), &Type::Bool))
    }

    /// A place of type `ty`, or else a temporary, which is borrowed from now on.
    pub fn borrowed(&mut self, ty: &Type, access: Access) -> String {
        match self.place(access, |found| found == ty) {
            Some(place) => {
                self.scope.borrow(place.root, access);
                place.text
            }
            None => self.temporary(ty),
        }
    }

    /// An array or slice of `element`s, or a range of one, which is borrowed from now on.
    pub fn borrowed_sequence(&mut self, element: &Type, access: Access) -> String {
        let whole = match self.place(access, |found| found.element() == Some(element)) {
            Some(place) => {
                self.scope.borrow(place.root, access);
                place.text
            }
            None => self.temporary(&Type::Array(Box::new(element.clone()), 3)),
        };
        let ranges = [
            "[..]",
            "[1..]",
            "[..`below 3`]",
            "[`below 2`..]",
            "[`below 2`..=1]",
            "[..=`below 2`]",
            "[`below 2`..2]",
            "[`below 3`..`below 5`]",
        ];
        let range = if self.rng.bool() { self.pick(&ranges) } else { "" };
        whole + &self.expand_alone(range, element)
    }

    /// A value that is certainly not a place.
    fn temporary(&mut self, ty: &Type) -> String {
        let value = self.holding(|this| this.exact(ty));
        if value.starts_with('[') && value.ends_with(']') {
            value
        } else {
            format!("({{ {value} }})")
        }
    }
}

pub fn is_sized(ty: &Type) -> bool {
    !matches!(ty, Type::Slice(_))
}

fn add_paths(path: Path, paths: &mut Vec<Path>) {
    let children = match (&path.ty, &path.ty.variants()[..]) {
        (Type::Array(element, len), _) => vec![(Step::Index(Some(*len)), (**element).clone())],
        (Type::Slice(element), _) => vec![(Step::Index(None), (**element).clone())],
        (_, [only]) => {
            only.fields.iter().map(|(name, ty)| (Step::Field(name.clone()), ty.clone())).collect()
        }
        _ => Vec::new(),
    };
    for (step, ty) in children {
        add_paths(Path { root: path.root, steps: [&path.steps[..], &[step]].concat(), ty }, paths);
    }
    paths.push(path);
}
