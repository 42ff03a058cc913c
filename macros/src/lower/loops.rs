//! Loops, labelled blocks, and the jumps out of them.

use super::formulas::Finder;
use super::pattern::Match;
use super::{Destination, Lowerer, variable};
use crate::ir::{self, Code, Declared, Header, Hole, Kind, Loop, Poll, code};
use crate::tree::{self, Condition, Expr, Label, Unroll};

/// A loop or labelled block that is being written.
pub struct Target {
    label: Label,
    is_loop: bool,
    destination: Destination,
    /// The C++ labels for `break` and `continue`, once something needs them.
    end: Option<String>,
    next: Option<String>,
    is_continued: bool,
}

impl Lowerer<'_> {
    pub(super) fn labelled(&mut self, label: &Label, body: &Expr, destination: &Destination) {
        let lower = |this: &mut Self| this.block(|this| this.deliver(body, destination));
        let (body, target) = self.with_target(label, false, destination, lower);
        self.append_with_label(body, target.end);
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
            is_continued: false,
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

    pub(super) fn jump(&mut self, label: &Label, value: Option<&Expr>, is_break: bool) {
        // rustc refuses a jump out of a closure.
        let Some(index) = self.targets.iter().rposition(|target| target.label == *label) else {
            return;
        };
        self.targets[index].is_continued |= !is_break;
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

    pub(super) fn any_loop(
        &mut self,
        label: &Label,
        unroll: Unroll,
        header: &tree::Header,
        body: &Expr,
        uses: std::ops::Range<usize>,
        destination: &Destination,
    ) {
        let run = |this: &mut Self| this.deliver(body, &Destination::Nowhere);
        let write =
            |this: &mut Self, starts, candidates, iteration: &dyn Fn(&mut Self) -> Header| {
                let mut end = None;
                let whole = this.block(|this| {
                    this.hoistable_loop(starts, candidates, |this| {
                        end = this.plain_loop(label, unroll, destination, iteration);
                    });
                });
                this.append_with_label(whole, end);
            };
        match header {
            tree::Header::While(conditions) => {
                let counter = self.counter(conditions, body, uses);
                write(self, Code::default(), Vec::new(), &|this| {
                    Header::While(this.while_loop(conditions, &run), counter.clone())
                })
            }
            &tree::Header::Count { ty, ref pattern, ref start, ref end } => {
                let bounds = self.operands([&**start, &**end]);
                let [start, end] = &[0, 1].map(|side| self.settle(bounds[side].clone()).code);
                let values =
                    code!["ws::hoist::counter<", Hole::Type(ty), ">(", start, ", ", end, ")"];
                let candidates = Finder::in_loop(self, pattern, values, body);
                write(self, code![start, " < ", end], candidates, &|this| {
                    let counter = this.receive(pattern, "i", false);
                    run(this);
                    Header::Count { ty, counter, start: start.clone(), end: end.clone() }
                })
            }
            tree::Header::Iterate { header, pattern, items, counts } => {
                let items = Hole::Iterate(*header, self.site).of([self.value(items).code]);
                let items = code!["ws::iterate(", items, ")"];
                let iterator = &self.declare(Declared::Auto, "items", Some(items)).code;
                let values = code!["ws::hoist::items(", iterator, ")"];
                let candidates =
                    if *counts { Finder::in_loop(self, pattern, values, body) } else { vec![] };
                write(self, code!["ws::hoist::has_items(", iterator, ")"], candidates, &|this| {
                    let counter = this.fresh("step");
                    let (bindings, item) = this.apart(|this| this.receive(pattern, "item", true));
                    let value = code![iterator, ".get(", variable(&counter), ")"];
                    this.push(Kind::Declare(Declared::Auto, item, Some(value)));
                    this.append(bindings);
                    run(this);
                    Header::Items { iterator: iterator.clone(), counter }
                })
            }
        }
    }

    /// Writes the loop itself, and gives the label that must follow it, if it needs one.
    fn plain_loop(
        &mut self,
        label: &Label,
        unroll: Unroll,
        destination: &Destination,
        iteration: &dyn Fn(&mut Self) -> Header,
    ) -> Option<String> {
        let ((statements, mut header), target) =
            self.with_target(label, true, destination, |this| this.apart(iteration));
        // A `continue` may skip the counter's step.
        if let (Header::While(_, counter), true) = (&mut header, target.is_continued) {
            *counter = None;
        }
        let body = self.block(|this| this.append_with_label(statements, target.next));
        self.push(Kind::Loop(Loop { header, unroll, poll: Poll::Never, body }));
        target.end
    }

    /// Gives the first condition, if it needs no statements and so can be the loop's own.
    fn while_loop(&mut self, conditions: &[Condition], body: &dyn Fn(&mut Self)) -> Option<Code> {
        let mut first = None;
        for condition in conditions {
            let (test, binding) = match condition {
                Condition::Holds(condition) => (Some(self.value(condition).code), None),
                Condition::Matches(pattern, place, _) => {
                    let place = self.scrutinee(place);
                    (Match::of(pattern, &place).test(), Some((pattern, place)))
                }
            };
            match test {
                Some(test) if self.current.is_empty() && first.is_none() => first = Some(test),
                Some(test) => {
                    let stop = self.block(|this| this.push(Kind::Break));
                    self.push(Kind::If(code!["!", test], stop, Vec::new()));
                }
                None => {}
            }
            binding.iter().for_each(|(pattern, place)| self.bind(pattern, place));
        }
        body(self);
        first
    }
}
