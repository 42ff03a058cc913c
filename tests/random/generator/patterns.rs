//! Patterns, and the constructs that test them.

use crate::Generator;
use crate::control::{Outcome, Parameter};
use crate::literals::CHARS;
use crate::scope::{Access, Kind, Variable};
use crate::types::{Type, Variant};

/// How a pattern reaches what it matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    /// A place that `ref` or `ref mut` may borrow.
    Place(Access),
    /// Through a reference, so that bindings are references by default.
    Behind(Access),
}

/// A pattern that is being written.
struct Draft {
    mode: Mode,
    may_bind: bool,
    bindings: Vec<Variable>,
}

impl Draft {
    fn new(mode: Mode) -> Self {
        Self { mode, may_bind: true, bindings: Vec::new() }
    }
}

impl Generator {
    pub fn match_on(&mut self, outcome: Outcome<'_>) -> String {
        self.scoped(|this| {
            let (scrutinee, ty, mode, guarded) = this.scrutinee();
            let variants = ty.variants();
            let lists_variants = variants.len() > 1 && this.one_in(3);
            let count = if lists_variants { variants.len() } else { this.rng.usize(2..4) };
            let arm = |this: &mut Self, at: usize| {
                let (first, is_last) = (this.scope.variables.len(), at + 1 == count);
                let mut draft = Draft::new(mode);
                let pattern = match lists_variants {
                    true => this.variant_pattern(&variants[at], |this, _, field| {
                        this.part(field, false, &mut draft)
                    }),
                    false => this.whole(&ty, !is_last, &mut draft),
                };
                this.scope.variables.extend(draft.bindings);
                let has_guard = !is_last && !lists_variants && this.rng.bool();
                let guard = if has_guard { this.guard(guarded, first) } else { String::new() };
                let body =
                    if is_last { this.body(outcome, first) } else { this.branch(outcome, first) };
                format!("{pattern}{guard} => {body}\n")
            };
            let arms: String = (0..count).map(|at| this.scoped(|this| arm(this, at))).collect();
            format!("match {scrutinee} {{\n{arms}}}")
        })
    }

    /// A guard may change neither what is matched nor the variables from the `first` on.
    fn guard(&mut self, matched: Option<usize>, first: usize) -> String {
        self.scoped(|this| {
            matched.into_iter().for_each(|root| this.scope.borrow(root, Access::Read));
            this.scope.freeze(first);
            format!(" if {}", this.exact(&Type::Bool))
        })
    }

    /// `let pattern = value`, whose bindings join the scope.
    pub fn let_condition(&mut self) -> String {
        let (scrutinee, ty, mode, _) = self.scrutinee();
        format!("let {} = {scrutinee}", self.declaring(&ty, true, mode))
    }

    /// Something to match, its type, and the variable that it is part of.
    fn scrutinee(&mut self) -> (String, Type, Mode, Option<usize>) {
        let access = self.pick(&[Access::Read, Access::Write]);
        let borrow = if access == Access::Write { "&mut " } else { "&" };
        let kind = self.rng.u32(..8);
        if kind == 0 {
            let element = self.any_type();
            let sequence = self.borrowed_sequence(&element, access);
            let ty = Type::Slice(Box::new(element));
            return (format!("{borrow}{sequence}[..]"), ty, Mode::Behind(access), None);
        }
        if kind < 5
            && let Some(place) = self.place(access, crate::places::is_sized)
        {
            let (text, mode) = match kind {
                1 => (format!("{borrow}{}", place.text), Mode::Behind(access)),
                2 => (place.text, Mode::Place(access)),
                _ => (place.text, Mode::Value),
            };
            if mode != Mode::Value {
                self.scope.borrow(place.root, access);
            }
            return (text, place.ty, mode, Some(place.root));
        }
        let ty = match self.rng.u32(..4) {
            0 => self.any_type().optional(),
            1 => Type::Tuple(vec![self.any_type(), self.any_type()]),
            _ => self.any_type(),
        };
        (format!("({{ {} }})", self.exact(&ty)), ty, Mode::Value, None)
    }

    pub fn irrefutable(&mut self, ty: &Type, mode: Mode) -> String {
        self.declaring(ty, false, mode)
    }

    /// A pattern whose bindings join the scope.
    pub fn declaring(&mut self, ty: &Type, refutable: bool, mode: Mode) -> String {
        let mut draft = Draft::new(mode);
        let pattern = self.whole(ty, refutable, &mut draft);
        self.scope.variables.extend(draft.bindings);
        pattern
    }

    /// A closure's parameters, whose bindings join the scope.
    pub fn parameter_list(&mut self, parameters: &[Parameter], annotated: bool) -> String {
        let mut draft = Draft::new(Mode::Value);
        let list = parameters.iter().map(|Parameter { ty, mode }| {
            draft.mode = *mode;
            let pattern = self.whole(ty, false, &mut draft);
            if annotated { format!("{pattern}: {ty}") } else { pattern }
        });
        let list = list.collect::<Vec<_>>().join(", ");
        self.scope.variables.extend(draft.bindings);
        list
    }

    fn whole(&mut self, ty: &Type, refutable: bool, draft: &mut Draft) -> String {
        let mut prefix = "";
        if let (Mode::Behind(access), true) = (draft.mode, self.one_in(4))
            && crate::places::is_sized(ty)
        {
            prefix = if access == Access::Write { "&mut " } else { "&" };
            draft.mode = Mode::Place(access);
        }
        let pattern = match refutable {
            true if !ty.is_scalar() && self.one_in(3) => self.alternatives_that_bind(ty, draft),
            true => self.structure(ty, true, draft),
            false => self.part(ty, false, draft),
        };
        if prefix.is_empty() { pattern } else { format!("{prefix}({pattern})") }
    }

    fn part(&mut self, ty: &Type, refutable: bool, draft: &mut Draft) -> String {
        let can_split = ty.variants().len() == 1 || matches!(ty, Type::Array(..));
        match self.rng.u32(..8) {
            0 => "_".into(),
            1..4 if refutable || can_split => self.structure(ty, refutable, draft),
            _ => self.binding(ty, draft).unwrap_or("_".into()),
        }
    }

    fn binding(&mut self, ty: &Type, draft: &mut Draft) -> Option<String> {
        let name = self.name_apart_from(&draft.bindings).filter(|_| draft.may_bind)?;
        let ty = ty.clone();
        let (keyword, kind) = match draft.mode {
            Mode::Behind(access) => ("", Kind::Reference(ty, access)),
            Mode::Place(Access::Write) if self.rng.bool() => {
                ("ref mut ", Kind::Reference(ty, Access::Write))
            }
            Mode::Place(_) if self.rng.bool() => ("ref ", Kind::Reference(ty, Access::Read)),
            _ if self.rng.bool() => ("mut ", Kind::Value(ty, Access::Write)),
            _ => ("", Kind::Value(ty, Access::Read)),
        };
        draft.bindings.push(Variable { name: name.into(), kind });
        Some(format!("{keyword}{name}"))
    }

    /// A pattern that looks into its value.
    fn structure(&mut self, ty: &Type, refutable: bool, draft: &mut Draft) -> String {
        if refutable && self.one_in(4) {
            let mut silent = Draft { may_bind: false, ..Draft::new(draft.mode) };
            let cases = [(); 2].map(|()| self.structure(ty, true, &mut silent)).join(" | ");
            let binding = self.rng.bool().then(|| self.binding(ty, draft)).flatten();
            return binding.map_or(format!("({cases})"), |name| format!("{name} @ ({cases})"));
        }
        if ty.is_scalar() {
            return self.scalar_pattern(ty, draft.mode);
        }
        let Some(element) = ty.element() else {
            let variant = self.pick(&ty.variants());
            return self
                .variant_pattern(&variant, |this, _, field| this.part(field, refutable, draft));
        };
        let len = if let Type::Array(_, len) = ty { Some(*len) } else { None };
        let count = self.rng.usize(..=len.unwrap_or(3));
        let mut parts: Vec<_> = (0..count).map(|_| self.part(element, refutable, draft)).collect();
        if len.is_some_and(|len| count < len) || self.rng.bool() {
            let rest = match len {
                Some(len) => Type::Array(Box::new(element.clone()), len - count),
                None => ty.clone(),
            };
            let binding = (len != Some(count)).then(|| self.binding(&rest, draft)).flatten();
            let rest = binding.map_or("..".into(), |name| format!("{name} @ .."));
            parts.insert(self.rng.usize(..=count), rest);
        }
        format!("[{}]", parts.join(", "))
    }

    fn variant_pattern(
        &mut self,
        variant: &Variant,
        mut field: impl FnMut(&mut Self, usize, &Type) -> String,
    ) -> String {
        let fields = variant.fields.iter().enumerate();
        let mut parts: Vec<_> = fields.map(|(at, (_, ty))| field(self, at, ty)).collect();
        let Some(wild) = parts.iter().position(|part| part == "_") else {
            return format!("{}{}", variant.path, variant.enclose(&parts));
        };
        if !variant.has_names() {
            parts[wild] = "..".into();
            return format!("{}{}", variant.path, variant.enclose(&parts));
        }
        let named = variant.fields.iter().zip(parts).filter(|(_, part)| part != "_");
        let named: String =
            named.rev().map(|((name, _), part)| format!("{name}: {part}, ")).collect();
        format!("{} {{ {named}.. }}", variant.path)
    }

    /// Alternatives that bind one name, each in its own place if it can.
    fn alternatives_that_bind(&mut self, ty: &Type, draft: &mut Draft) -> String {
        let bound = self.pick(&ty.parts());
        let binding = self.binding(&bound, draft).expect("the first binding has a name to take");
        let cases = [(); 2].map(|()| self.leading_to(ty, &bound, &binding));
        format!("({})", cases.join(" | "))
    }

    /// A pattern that has `binding`, of type `bound`, somewhere in it.
    fn leading_to(&mut self, ty: &Type, bound: &Type, binding: &str) -> String {
        if ty == bound {
            return binding.into();
        }
        if let Some(element) = ty.element() {
            let inner = self.leading_to(element, bound, binding);
            return if self.rng.bool() {
                format!("[{inner}, ..]")
            } else {
                format!("[.., {inner}]")
            };
        }
        let mut ways = Vec::new();
        for variant in ty.variants() {
            let fields = variant.fields.iter().enumerate();
            let leading = fields.filter(|(_, (_, field))| field.parts().contains(bound));
            ways.extend(leading.map(|(at, _)| (variant.clone(), at)));
        }
        let (variant, way) = self.pick(&ways);
        let mut silent = Draft { may_bind: false, ..Draft::new(Mode::Behind(Access::Read)) };
        self.variant_pattern(&variant, |this, at, field| match at == way {
            true => this.leading_to(field, bound, binding),
            false => this.part(field, true, &mut silent),
        })
    }

    fn scalar_pattern(&mut self, ty: &Type, mode: Mode) -> String {
        let (least, most) = (format!("{ty}::MIN"), format!("{ty}::MAX"));
        let rising: &[&str] = match ty {
            Type::Int(int) if int.signed => &[&least, "-100", "-1", "0", "2", "5", "0x7e", &most],
            Type::Int(_) => &[&least, "1", "2", "3", "5", "128", "0xfe", &most],
            Type::Float(_) => &[&least, "-2.5", "-1.0", "0.0", "0.1", "1.0", "3.0", &most],
            Type::Char => &CHARS,
            _ => return self.rng.bool().to_string(),
        };
        let at = self.rng.usize(..rising.len() - 1);
        let (low, high) = (rising[at], self.pick(&rising[at + 1..]));
        match self.rng.u32(..7) {
            // A named constant does not look through a reference, though a range does.
            0 | 1 if matches!(mode, Mode::Behind(_)) => {
                self.pick(&rising[1..rising.len() - 1]).into()
            }
            0 => low.into(),
            1 => high.into(),
            2 => format!("{low}..{high}"),
            3 => format!("({low}..)"),
            4 => format!("(..={high})"),
            _ => format!("{low}..={high}"),
        }
    }
}
