//! Expressions of a wanted type. Each binds as tightly as a name.

use crate::Generator;
use crate::forms;
use crate::scope::{Access, Kind};
use crate::text::bare;
use crate::types::Type;

const DEEPEST: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// The expression shows its own type, as a method's receiver must.
    Exact,
    /// Its context gives the type, so literals need no suffix.
    Hinted,
}

impl Generator {
    pub fn exact(&mut self, ty: &Type) -> String {
        self.expression(ty, Typing::Exact)
    }

    pub fn hinted(&mut self, ty: &Type) -> String {
        self.expression(ty, Typing::Hinted)
    }

    pub fn any_type(&mut self) -> Type {
        self.type_where(|_| true)
    }

    /// Usually a type that the function already has. Some scalar must suit.
    pub fn type_where(&mut self, suits: impl Fn(&Type) -> bool) -> Type {
        let mut types = [self.types_in_scope(), self.palette.clone()].concat();
        types.retain(&suits);
        if types.is_empty() || self.one_in(5) {
            types = Type::scalars().into_iter().filter(suits).collect();
        }
        self.pick(&types)
    }

    /// Writes something compound, unless the function has grown enough.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self) -> String) -> Option<String> {
        if self.fuel == 0 || self.rng.u32(1..=DEEPEST) <= self.depth.saturating_sub(1) {
            return None;
        }
        self.fuel -= 1;
        self.depth += 1;
        let text = write(self);
        self.depth -= 1;
        Some(text)
    }

    pub fn expression(&mut self, ty: &Type, typing: Typing) -> String {
        self.scoped(|this| {
            // Otherwise the first operand would always be the one to get the fuel.
            let stops = this.depth > 0 && this.one_in(3);
            let compound = if stops { None } else { this.nested(|this| this.compound(ty, typing)) };
            compound.unwrap_or_else(|| this.leaf(ty, typing))
        })
    }

    fn compound(&mut self, ty: &Type, typing: Typing) -> String {
        if let Some(call) = self.closure_call(ty) {
            return call;
        }
        match self.rng.u32(..20) {
            0..4 => self.control_flow(ty, typing),
            4 | 5 if self.take_trace() => {
                format!("note({}, trace)", bare(&self.expression(ty, typing)))
            }
            6 if matches!(self.result, Type::Option(_)) => self.expand("`T?`?", ty),
            7 | 8 => self.overwriting(ty),
            9..14 if !ty.is_scalar() => self.construction(ty, typing),
            9 if ty.is_number() => self.cast_of_literal(ty),
            _ => {
                let tables = forms::expressions(ty, typing);
                let table = self.pick(&tables);
                self.one_of(table, ty)
            }
        }
    }

    fn leaf(&mut self, ty: &Type, typing: Typing) -> String {
        if typing == Typing::Hinted && ty.is_number() && self.one_in(3) {
            return self.literal(ty, typing);
        }
        if !self.one_in(5)
            && let Some(place) = self.place(Access::Read, |found| found == ty)
        {
            return place.text;
        }
        match ty.is_scalar() {
            true if self.one_in(5) => self.literal(ty, typing),
            true => self.input(ty),
            false => self.construction(ty, typing),
        }
    }

    pub fn input(&mut self, scalar: &Type) -> String {
        format!("{}.{scalar}", self.pick(&["a", "b"]))
    }

    /// Reads a place in one operand and writes to it in the next, so that their order shows.
    fn overwriting(&mut self, ty: &Type) -> String {
        let Some(place) = self.place(Access::Write, |found| found == ty) else {
            return self.control_flow(ty, Typing::Exact);
        };
        let template = self.pick(forms::overwriting(ty));
        self.expand(&template.replace('@', &place.text), ty)
    }

    /// A literal with no suffix takes its type from a cast, but not through a binary operator.
    fn cast_of_literal(&mut self, ty: &Type) -> String {
        let source = match ty {
            Type::Int(int) if self.rng.bool() => self.int_literal(*int, ""),
            _ if self.rng.bool() => self.float_literal(""),
            _ => self.one_of(forms::DEFAULTED, ty),
        };
        format!("({source} as {ty})")
    }

    pub fn construction(&mut self, ty: &Type, typing: Typing) -> String {
        let part = |this: &mut Self, ty: &Type| bare(&this.expression(ty, typing)).to_owned();
        if let Type::Array(element, len) = ty {
            if self.one_in(5) {
                return format!("[{}; {len}]", part(self, element));
            }
            let elements: Vec<_> = (0..*len).map(|_| part(self, element)).collect();
            return format!("[{}]", elements.join(", "));
        }
        let mut variant = self.pick(&ty.variants());
        if variant.has_names() {
            self.rng.shuffle(&mut variant.fields);
            if ty.variants().len() == 1 && self.fuel > 0 && self.rng.bool() {
                self.fuel -= 1;
                let (name, field) = &variant.fields[0];
                let (value, base) = (part(self, field), self.exact(ty));
                return format!("({} {{ {name}: {value}, ..{base} }})", variant.path);
            }
        }
        let parts: Vec<_> = variant.fields.iter().map(|(_, field)| part(self, field)).collect();
        let is_unclear = typing == Typing::Exact && parts.is_empty();
        let arguments = if is_unclear { ty.generic_arguments() } else { String::new() };
        let text = format!("{}{arguments}{}", variant.path, variant.enclose(&parts));
        if variant.has_names() { format!("({text})") } else { text }
    }

    fn closure_call(&mut self, ty: &Type) -> Option<String> {
        let mut usable = self.scope.usable(Access::Write).into_iter();
        let (id, name, parameter) = usable.find_map(|(id, variable)| match variable.kind {
            Kind::Closure(parameter, result) if result == *ty => {
                Some((id, variable.name, parameter))
            }
            _ => None,
        })?;
        self.scope.note_use(id, Access::Write);
        self.scope.borrow(id, Access::Write);
        Some(format!("{name}({})", bare(&self.hinted(&parameter))))
    }
}
