//! Lowers a checked function to ordered statements.
//!
//! C++ evaluates operands in any order and has no statements inside expressions. So control flow
//! becomes statements, and an operand goes into a temporary whenever a later one could tell.

mod branch;
mod closure;
mod escape;
mod expr;
mod formulas;
mod hoisting;
mod loops;
mod pattern;
mod place;
mod statement;
mod termination;

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use crate::ir::{self, Code, Declared, Hole, Kind, Statement};
use crate::tree::{self, Change, Local, Mode, Pattern, Site};

/// More would only come of or-patterns with guards, which multiply.
const MOST_STATEMENTS: usize = 100_000;

/// `span` is the function's.
pub fn lower(function: &tree::Function, span: Span) -> syn::Result<ir::Routine> {
    let mut is_invariant: Vec<bool> = function.locals.iter().map(|local| !local.mutable).collect();
    for used in &function.uses {
        is_invariant[used.local] &= !matches!(used.change, Change::Value);
    }
    let mut lowerer = Lowerer {
        locals: &function.locals,
        uses: &function.uses,
        names: Vec::new(),
        taken: HashSet::new(),
        suffixes: HashMap::new(),
        current: Vec::new(),
        extended: Vec::new(),
        targets: Vec::new(),
        site: function.routine.body.site,
        statements: 0,
        is_invariant,
        escape: None,
        captures: Vec::new(),
        maybe_moved: Vec::new(),
        errors: Vec::new(),
        closure_calls: 0,
    };
    lowerer.names = function.locals.iter().map(|local| lowerer.fresh(&local.name)).collect();
    let names = lowerer.names.iter().zip(&lowerer.is_invariant);
    let mutable = names.filter(|&(_, &is_invariant)| !is_invariant).map(|(name, _)| name.clone());
    let routine = ir::Routine { mutable: mutable.collect(), ..lowerer.routine(&function.routine) };
    if lowerer.is_too_large() {
        let message = "this function makes too much CUDA C: split it, or the or-patterns of an arm with a guard";
        return Err(syn::Error::new(span, message));
    }
    lowerer.errors.into_iter().next().map_or(Ok(routine), Err)
}

/// What evaluating an expression can do, or be affected by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    /// Reads a variable that only a statement of this function can change.
    Variable,
    /// Reads memory.
    Load,
    /// May panic, or be a user's operator and write through a reference.
    Checked,
    Call,
}

impl Effect {
    /// Whether it matters which of two expressions is evaluated first.
    fn conflicts(self, other: Self) -> bool {
        match self.max(other) {
            Effect::Call => self.min(other) >= Effect::Variable,
            Effect::Checked => self.min(other) >= Effect::Load,
            _ => false,
        }
    }
}

/// A C++ expression that binds as tightly as a name.
#[derive(Clone)]
struct Value {
    code: Code,
    effect: Effect,
}

impl Value {
    fn pure(code: impl Into<Code>) -> Self {
        Self { code: code.into(), effect: Effect::None }
    }

    fn map(self, at_least: Effect, change: impl FnOnce(Code) -> Code) -> Self {
        Self { code: change(self.code), effect: self.effect.max(at_least) }
    }
}

/// Where the value of an expression goes.
#[derive(Clone)]
enum Destination {
    Nowhere,
    Variable(Code),
    Return,
}

struct Lowerer<'a> {
    locals: &'a [Local],
    uses: &'a [tree::Use],
    /// The locals' names in C++, which are all different: there `auto x = x + 1` reads itself.
    names: Vec<String>,
    taken: HashSet<String>,
    /// For each name that has been asked for, the last number that was put after it.
    suffixes: HashMap<String, usize>,
    /// The statements of the block being written.
    current: Vec<Statement>,
    /// Declarations for the top of the function or closure.
    extended: Vec<Statement>,
    targets: Vec<loops::Target>,
    site: Site,
    statements: usize,
    /// For each local, whether it keeps the value that it is declared with.
    is_invariant: Vec<bool>,
    /// The result of the routine being written, if it may return closures.
    escape: Option<tree::Fill>,
    captures: Vec<closure::Capture>,
    /// For the closures whose variables are in scope.
    maybe_moved: Vec<closure::MaybeMoved>,
    errors: Vec<syn::Error>,
    closure_calls: u32,
}

impl Lowerer<'_> {
    fn fresh(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        let count = self.suffixes.entry(name.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{base}_{count}");
        }
        name
    }

    fn is_too_large(&self) -> bool {
        self.statements >= MOST_STATEMENTS
    }

    fn statement(&self, kind: Kind) -> Statement {
        Statement { kind, site: self.site }
    }

    /// Code after a jump is dropped: rustc lets it have any types, and C++ would not.
    fn push(&mut self, kind: Kind) {
        self.statements += 1;
        self.append([self.statement(kind)]);
    }

    fn append(&mut self, statements: impl IntoIterator<Item = Statement>) {
        for statement in statements {
            if !diverges(&self.current) {
                self.current.push(statement);
            }
        }
    }

    /// The statements that `lower` writes, kept out of the current block.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Vec<Statement>, T) {
        let (outer, site) = (std::mem::take(&mut self.current), self.site);
        let result = lower(self);
        self.site = site;
        (std::mem::replace(&mut self.current, outer), result)
    }

    fn block(&mut self, lower: impl FnOnce(&mut Self)) -> Vec<Statement> {
        self.apart(lower).0
    }

    /// Declares a variable that is called `base` or nearly so, and gives its name.
    fn declare_named(&mut self, declared: Declared, base: &str, value: Option<Code>) -> String {
        let name = self.fresh(base);
        self.push(Kind::Declare(declared, name.clone(), value));
        name
    }

    fn declare(&mut self, declared: Declared, base: &str, value: Option<Code>) -> Value {
        Value::pure(Hole::Variable(self.declare_named(declared, base, value)))
    }

    /// Evaluates `value` now.
    fn settle(&mut self, value: Value) -> Value {
        if value.effect == Effect::None {
            value
        } else {
            self.declare(Declared::Auto, "t", Some(value.code))
        }
    }

    /// Finds a place now, so that it can be named many times.
    fn settle_place(&mut self, place: Value) -> Value {
        if place.effect < Effect::Checked {
            return place;
        }
        Value { effect: Effect::Load, ..self.declare(Declared::Alias, "t", Some(place.code)) }
    }

    fn routine(&mut self, routine: &tree::Routine) -> ir::Routine {
        let escape = routine.may_return_closures.then_some(routine.result);
        let outer_escape = std::mem::replace(&mut self.escape, escape);
        let outer = (std::mem::take(&mut self.extended), std::mem::take(&mut self.targets));
        let (body, parameters) = self.apart(|this| {
            let parameters = routine.parameters.iter().map(|p| ir::Parameter {
                ty: p.ty,
                name: this.receive(&p.pattern, "argument", true),
            });
            let parameters = parameters.collect();
            this.leave(Some(&routine.body));
            parameters
        });
        let mut statements = std::mem::replace(&mut self.extended, outer.0);
        (self.targets, self.escape) = (outer.1, outer_escape);
        statements.extend(body);
        ir::Routine { parameters, result: routine.result, mutable: Vec::new(), body: statements }
    }

    /// Names a variable for the caller to declare, and binds `pattern` to it. The variable is the
    /// pattern's own if possible, and if `may_change` lets the user's code write to it.
    fn receive(&mut self, pattern: &Pattern, base: &str, may_change: bool) -> String {
        if let Some(local) =
            whole_binding(pattern).filter(|&local| may_change || !self.locals[local].mutable)
        {
            return self.names[local].clone();
        }
        let name = self.fresh(base);
        self.bind(pattern, &variable(&name));
        name
    }
}

/// The variable, if `pattern` only names a value.
fn whole_binding(pattern: &Pattern) -> Option<tree::LocalId> {
    match pattern {
        Pattern::Bind { local, mode: Mode::Value, and } if matches!(**and, Pattern::Wild) => {
            Some(*local)
        }
        _ => None,
    }
}

impl Code {
    fn in_parentheses(self) -> Self {
        Hole::Parentheses.of([self])
    }
}

fn variable(name: &str) -> Code {
    Hole::Variable(name.to_owned()).into()
}

/// A field of `base`, through any references.
fn member(base: Code, field: &str) -> Code {
    Hole::Member(field.to_owned()).of([base])
}

/// Whether control never reaches the end of `statements`.
fn diverges(statements: &[Statement]) -> bool {
    statements.last().is_some_and(|last| match &last.kind {
        Kind::Goto(_) | Kind::Break | Kind::Continue | Kind::Return(_) | Kind::Panic(_) => true,
        Kind::If(_, then, otherwise) => diverges(then) && diverges(otherwise),
        Kind::Hoistable { body, .. } => diverges(body),
        _ => false,
    })
}
