//! Statements and control flow.

use super::pattern::{Match, binds_in_alternatives};
use super::{Destination, Effect, Lowerer, whole_binding};
use crate::ir::{self, Declared, Header, Kind};
use crate::tree::{self, Arm, Condition, Expr, Fill, Label, Pattern, Place, Statement, Unroll};

/// A loop or labelled block that is being written.
pub struct Target {
    label: Label,
    is_loop: bool,
    destination: Destination,
    /// The C++ labels for `break` and `continue`, once something needs them.
    end: Option<String>,
    next: Option<String>,
}

/// Statements that run a body if some conditions hold, and otherwise fall through.
struct Attempt {
    statements: Vec<ir::Statement>,
    /// The conditions cannot fail.
    certain: bool,
    /// They are one `if`, which can take an `else`; or else the body ends by going to this label.
    exit: Option<String>,
}

impl Lowerer<'_> {
    /// Evaluates `expr`, and sends its value to `destination`. A `()` is not sent.
    pub(super) fn deliver(&mut self, expr: &Expr, destination: &Destination) {
        let outer = std::mem::replace(&mut self.site, expr.site);
        match &expr.kind {
            tree::Kind::Unit => {}
            tree::Kind::Typed(_, flow) => self.deliver(flow, destination),
            tree::Kind::Assign(place, value) => self.assign(place, value),
            tree::Kind::CompoundAssign { operator, order, place, value } => {
                self.compound_assign(*operator, *order, place, value)
            }
            tree::Kind::Report { panics, message, values } => {
                self.report(*panics, *message, values)
            }
            tree::Kind::Block(statements, tail) => {
                self.statements(statements);
                tail.iter().for_each(|tail| self.deliver(tail, destination));
            }
            tree::Kind::Labelled(label, body) => {
                let (body, target) = self.with_target(label, false, destination, |this| {
                    this.block(|this| this.deliver(body, destination))
                });
                self.append_with_label(body, target.end);
            }
            tree::Kind::If { conditions, then, otherwise } => {
                let attempt = self.attempt(None, conditions, otherwise.is_some(), &|this| {
                    this.deliver(then, destination)
                });
                let rest = self.block(|this| {
                    otherwise.iter().for_each(|rest| this.deliver(rest, destination))
                });
                let statements = self.or_else(attempt, rest);
                self.append(statements);
            }
            tree::Kind::Match(place, arms) => self.match_arms(place, arms, destination),
            tree::Kind::Loop { label, unroll, header, body } => {
                self.any_loop(label, unroll.as_ref(), header, body, destination)
            }
            tree::Kind::Break(label, value) => self.jump(label, value.as_deref(), true),
            tree::Kind::Continue(label) => self.jump(label, None, false),
            tree::Kind::Return(value) => self.leave(value.as_deref()),
            _ => {
                let value = self.value(expr);
                match destination {
                    Destination::Variable(name) => {
                        self.push(Kind::Assign(name.clone(), value.text))
                    }
                    Destination::Return => self.push(Kind::Return(Some(value.text))),
                    Destination::Nowhere if value.effect >= Effect::Checked => {
                        self.push(Kind::Evaluate(value.text))
                    }
                    Destination::Nowhere => {}
                }
            }
        }
        self.site = outer;
    }

    pub(super) fn leave(&mut self, value: Option<&Expr>) {
        value.into_iter().for_each(|value| self.deliver(value, &Destination::Return));
        self.push(Kind::Return(None));
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Expr(expr) => self.deliver(expr, &Destination::Nowhere),
                Statement::Let { ty, pattern, value, otherwise, site } => {
                    let outer = std::mem::replace(&mut self.site, *site);
                    match value {
                        Some(value) => self.let_statement(*ty, pattern, value, otherwise.as_ref()),
                        None => self.declare_unset(pattern, *ty),
                    }
                    self.site = outer;
                }
            }
        }
    }

    fn let_statement(
        &mut self,
        ty: Option<Fill>,
        pattern: &Pattern,
        value: &Place,
        otherwise: Option<&Expr>,
    ) {
        let own = whole_binding(pattern).map(|local| self.names[local].clone());
        let place = if own.is_some() || ty.is_some() {
            let name = own.clone().unwrap_or_else(|| self.fresh("t"));
            self.initialise(&name, ty, value);
            name
        } else {
            self.scrutinee(value)
        };
        if let Some((test, otherwise)) = Match::of(pattern, &place).test().zip(otherwise) {
            let otherwise = self.block(|this| this.deliver(otherwise, &Destination::Nowhere));
            self.push(Kind::If(format!("!{test}"), otherwise, Vec::new()));
        }
        if own.is_none() {
            self.bind(pattern, &place);
        }
    }

    fn initialise(&mut self, name: &str, ty: Option<Fill>, value: &Place) {
        let value = match value {
            Place::Temporary(expr) => match &expr.kind {
                tree::Kind::Closure(closure) => return self.closure(name.to_owned(), closure),
                tree::Kind::Typed(own_type, flow) => {
                    self.push(Kind::Declare(
                        Declared::Typed(ty.unwrap_or(*own_type)),
                        name.to_owned(),
                        None,
                    ));
                    return self.deliver(flow, &Destination::Variable(name.to_owned()));
                }
                _ => self.value(expr),
            },
            place => self.place(place),
        };
        self.push(Kind::Declare(
            ty.map_or(Declared::Auto, Declared::Typed),
            name.to_owned(),
            Some(value.text),
        ));
    }

    /// Runs `body` if a pattern matches a place, and then all of `conditions` hold.
    fn attempt(
        &mut self,
        first: Option<(&Pattern, &str)>,
        conditions: &[Condition],
        has_else: bool,
        body: &dyn Fn(&mut Self),
    ) -> Attempt {
        let can_fail =
            first.is_some_and(|(pattern, place)| Match::of(pattern, place).test().is_some());
        let links = usize::from(can_fail) + conditions.len();
        let exit = (has_else && links > 1).then(|| self.fresh("done"));
        let finish = |this: &mut Self| {
            body(this);
            exit.iter().for_each(|exit| this.push(Kind::Goto(exit.clone())));
        };
        let (statements, branches) = self.apart(|this| match first {
            Some((pattern, place)) => this.when_matches(pattern, place, conditions, &finish),
            None => this.when(conditions, &finish),
        });
        Attempt { statements, certain: !branches, exit }
    }

    /// Says whether it wrote a branch.
    fn when(&mut self, conditions: &[Condition], body: &dyn Fn(&mut Self)) -> bool {
        match conditions.split_first() {
            None => {
                body(self);
                false
            }
            Some((Condition::Holds(condition), rest)) => {
                let test = self.value(condition).text;
                let (then, _) = self.apart(|this| this.when(rest, body));
                self.site = condition.site;
                self.push(Kind::If(test, then, Vec::new()));
                true
            }
            Some((Condition::Matches(pattern, place, site), rest)) => {
                self.site = *site;
                let place = self.scrutinee(place);
                self.when_matches(pattern, &place, rest, body)
            }
        }
    }

    fn when_matches(
        &mut self,
        pattern: &Pattern,
        place: &str,
        rest: &[Condition],
        body: &dyn Fn(&mut Self),
    ) -> bool {
        let test = Match::of(pattern, place).test();
        let (then, branches) = self.apart(|this| {
            this.bind(pattern, place);
            this.when(rest, body)
        });
        let Some(test) = test else {
            self.append(then);
            return branches;
        };
        self.push(Kind::If(test, then, Vec::new()));
        true
    }

    fn or_else(&mut self, attempt: Attempt, rest: Vec<ir::Statement>) -> Vec<ir::Statement> {
        let Attempt { mut statements, certain, exit } = attempt;
        if let Some(exit) = exit {
            statements.extend(rest);
            return vec![self.statement(Kind::Labelled(statements, exit))];
        }
        if let (false, Some(Kind::If(_, _, otherwise))) =
            (certain || ir::diverges(&statements), statements.last_mut().map(|last| &mut last.kind))
        {
            *otherwise = rest;
        }
        statements
    }

    fn match_arms(&mut self, place: &Place, arms: &[Arm], destination: &Destination) {
        let place = self.scrutinee(place);
        let mut attempts = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            self.site = arm.site;
            let body = |this: &mut Self| this.deliver(&arm.body, destination);
            // rustc has checked that the last arm matches whatever is left.
            if index + 1 == arms.len() && arm.guard.is_empty() {
                let statements = self.block(|this| {
                    this.bind(&arm.pattern, &place);
                    body(this);
                });
                attempts.push(Attempt { statements, certain: true, exit: None });
                break;
            }
            let retried = !arm.guard.is_empty()
                && (binds_in_alternatives(&arm.pattern) || self.has_effects(&arm.guard));
            for pattern in
                if retried { self.alternatives(&arm.pattern) } else { vec![arm.pattern.clone()] }
            {
                if !self.is_too_large() {
                    attempts.push(self.attempt(Some((&pattern, &place)), &arm.guard, true, &body));
                }
            }
        }
        let statements =
            attempts.into_iter().rfold(Vec::new(), |rest, attempt| self.or_else(attempt, rest));
        self.append(statements);
    }

    /// Whether evaluating a guard twice could differ from evaluating it once.
    fn has_effects(&mut self, guard: &[Condition]) -> bool {
        let [Condition::Holds(condition)] = guard else { return true };
        let (statements, value) = self.apart(|this| this.value(condition));
        !statements.is_empty() || value.effect == Effect::Call
    }

    fn with_target<T>(
        &mut self,
        label: &Label,
        is_loop: bool,
        destination: &Destination,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, Target) {
        self.targets.push(Target {
            label: label.clone(),
            is_loop,
            destination: destination.clone(),
            end: None,
            next: None,
        });
        let lowered = lower(self);
        (lowered, self.targets.pop().expect("pushed above"))
    }

    fn append_with_label(&mut self, statements: Vec<ir::Statement>, label: Option<String>) {
        match label {
            Some(label) => self.push(Kind::Labelled(statements, label)),
            None => self.append(statements),
        }
    }

    fn jump(&mut self, label: &Label, value: Option<&Expr>, is_break: bool) {
        // rustc refuses a jump out of a closure.
        let Some(index) = self.targets.iter().rposition(|target| target.label == *label) else {
            return;
        };
        if let Some(value) = value {
            self.deliver(value, &self.targets[index].destination.clone());
        }
        if self.targets.iter().rposition(|target| target.is_loop) == Some(index) {
            return self.push(if is_break { Kind::Break } else { Kind::Continue });
        }
        let (known, suffix) = if is_break {
            (&self.targets[index].end, "end")
        } else {
            (&self.targets[index].next, "next")
        };
        let name = known.clone().unwrap_or_else(|| self.fresh(&format!("{}_{suffix}", label.name)));
        let target = &mut self.targets[index];
        *(if is_break { &mut target.end } else { &mut target.next }) = Some(name.clone());
        self.push(Kind::Goto(name));
    }

    fn any_loop(
        &mut self,
        label: &Label,
        unroll: Option<&Unroll>,
        header: &tree::Header,
        body: &Expr,
        destination: &Destination,
    ) {
        let run = |this: &mut Self| this.deliver(body, &Destination::Nowhere);
        let ((statements, header), target) = match header {
            tree::Header::While(conditions) => {
                self.with_target(label, true, destination, |this| this.while_loop(conditions, &run))
            }
            tree::Header::Count { ty, pattern, start, end } => {
                let [start, end] = &self.operands([&**start, &**end])[..] else {
                    unreachable!("two operands")
                };
                let end = self.settle(end.clone()).text;
                self.with_target(label, true, destination, |this| {
                    this.apart(|this| {
                        let counter = this.receive(pattern, "i", false);
                        run(this);
                        Header::Count { ty: *ty, counter, start: start.text.clone(), end }
                    })
                })
            }
            tree::Header::Iterate { header, pattern, items } => {
                let items = format!(
                    "«include {header}»ws::iterate({}, «site {}»)",
                    self.value(items).text,
                    self.site
                );
                let iterator = self.declare(Declared::Auto, "items", Some(items)).text;
                self.with_target(label, true, destination, |this| {
                    this.apart(|this| {
                        let counter = this.fresh("step");
                        let (bindings, item) =
                            this.apart(|this| this.receive(pattern, "item", true));
                        this.push(Kind::Declare(
                            Declared::Auto,
                            item,
                            Some(format!("{iterator}.get({counter})")),
                        ));
                        this.append(bindings);
                        run(this);
                        Header::Items { iterator: iterator.clone(), counter }
                    })
                })
            }
        };
        let unroll = unroll.map(|unroll| match unroll {
            Unroll::Fully => String::new(),
            Unroll::By(times) => format!(" «constant {times}»"),
        });
        let body = self.block(|this| this.append_with_label(statements, target.next));
        let whole = vec![self.statement(Kind::Loop { header, unroll, body })];
        self.append_with_label(whole, target.end);
    }

    fn while_loop(
        &mut self,
        conditions: &[Condition],
        body: &dyn Fn(&mut Self),
    ) -> (Vec<ir::Statement>, Header) {
        self.apart(|this| {
            let mut header = Header::Forever;
            for condition in conditions {
                let (test, binding) = match condition {
                    Condition::Holds(condition) => (Some(this.value(condition).text), None),
                    Condition::Matches(pattern, place, _) => {
                        let place = this.scrutinee(place);
                        (Match::of(pattern, &place).test(), Some((pattern, place)))
                    }
                };
                match test {
                    Some(test) if this.current.is_empty() && matches!(header, Header::Forever) => {
                        header = Header::While(test)
                    }
                    Some(test) => {
                        let stop = this.block(|this| this.push(Kind::Break));
                        this.push(Kind::If(format!("!{test}"), stop, Vec::new()));
                    }
                    None => {}
                }
                binding.iter().for_each(|(pattern, place)| this.bind(pattern, place));
            }
            body(this);
            header
        })
    }
}
