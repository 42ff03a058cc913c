//! Writes a function's statements as lines of C++.

use std::slice;

use super::frame::Frame;
use super::lines::Lines;
use super::names::identifier;
use super::{LinkError, Linker};
use crate::code::function::{Fill, Function};
use crate::code::ir::Hole;
use crate::code::ir::{
    Code, Declared, FillId, Header, Kind, Loop, Parameter, Poll, Site, Statement, Unroll, code,
};

pub struct Printer<'a> {
    linker: &'a mut Linker,
    frame: &'a Frame<'a>,
    lines: Lines,
    /// That of the helper or closure being written. A kernel returns nothing.
    result: Option<FillId>,
    polls: usize,
}

type Written = Result<(), LinkError>;

impl<'a> Printer<'a> {
    /// The lines of a helper after its opening brace.
    pub fn body(
        linker: &'a mut Linker,
        frame: &'a Frame<'a>,
        statements: &[Statement],
    ) -> Result<Lines, LinkError> {
        let mut printer = Self::new(linker, frame, Some(frame.instance.routine().result));
        printer.block(statements, "}")?;
        Ok(printer.lines)
    }

    /// The same for a kernel, whose statements are in two parts with the line `between` them.
    pub fn kernel_body(
        linker: &'a mut Linker,
        frame: &'a Frame<'a>,
        (first, rest): (&[Statement], &[Statement]),
        between: &str,
    ) -> Result<Lines, LinkError> {
        let mut printer = Self::new(linker, frame, None);
        printer.block(first, &format!("  {between}"))?;
        printer.block(rest, "}")?;
        Ok(printer.lines)
    }

    fn new(linker: &'a mut Linker, frame: &'a Frame<'a>, result: Option<FillId>) -> Self {
        Self { linker, frame, lines: Lines::default(), result, polls: 0 }
    }

    fn line(&mut self, site: Site, text: String) {
        self.lines.at(self.frame.function.location(site), text);
    }

    fn bare(&mut self, code: &Code) -> Result<String, LinkError> {
        Ok(self.linker.render(self.frame, code)?.bare())
    }

    fn tight(&mut self, code: &Code) -> Result<String, LinkError> {
        Ok(self.linker.render(self.frame, code)?.tight())
    }

    fn each(&mut self, statements: &[Statement]) -> Written {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn indented(&mut self, statements: &[Statement]) -> Written {
        self.lines.depth += 1;
        self.each(statements)?;
        self.lines.depth -= 1;
        Ok(())
    }

    fn block(&mut self, statements: &[Statement], end: &str) -> Written {
        self.indented(statements).map(|()| self.lines.plain(end))
    }

    fn statement(&mut self, statement: &Statement) -> Written {
        let site = statement.site;
        let text = match &statement.kind {
            Kind::Declare(declared, name, value) => {
                self.declaration(*declared, name, value.as_ref())?
            }
            Kind::Evaluate(code) | Kind::Panic(code) => format!("{};", self.tight(code)?),
            Kind::Assign(place, value) => {
                format!("{} = {};", self.tight(place)?, self.bare(value)?)
            }
            Kind::Goto(label) => format!("goto {};", identifier(label)),
            Kind::Break => "break;".to_owned(),
            Kind::Continue => "continue;".to_owned(),
            Kind::Return(value) => self.leave(value.as_ref(), site)?,
            _ => return self.compound(statement),
        };
        self.frame.note_stores(slice::from_ref(statement));
        self.line(site, text);
        Ok(())
    }

    fn is_result_opaque(&self) -> bool {
        self.result.is_some_and(|result| self.frame.function.is_opaque(result))
    }

    fn leave(&mut self, value: Option<&Code>, site: Site) -> Result<String, LinkError> {
        // C++ deduces an opaque type, so only values of that very type may be returned.
        let is_opaque = self.is_result_opaque();
        Ok(match (value, self.result) {
            (None, None) => "return;".to_owned(),
            (None, _) if is_opaque => "ws::unreachable();".to_owned(),
            (None, _) => "return {};".to_owned(),
            (Some(value), None) => format!("{}; return;", self.tight(value)?),
            (Some(value), _) if is_opaque && self.linker.never_ends(self.frame.function, value) => {
                format!("{}; ws::unreachable();", self.tight(value)?)
            }
            (Some(value), Some(result)) => match self.frame.function.fill(result) {
                Fill::Iteration(_) => {
                    format!(
                        "return {};",
                        self.bare(&Hole::Iterate(result, site).of([value.clone()]))?
                    )
                }
                _ => format!("return {};", self.bare(value)?),
            },
        })
    }

    fn declaration(
        &mut self,
        declared: Declared,
        name: &str,
        value: Option<&Code>,
    ) -> Result<String, LinkError> {
        let ty = match declared {
            Declared::Typed(ty) => self.linker.ty(self.frame.function.ty(ty)),
            Declared::Auto => "auto".to_owned(),
            Declared::Alias => "auto&&".to_owned(),
        };
        let text = match value {
            Some(value) => format!("{ty} {} = {};", identifier(name), self.bare(value)?),
            None => format!("{ty} {}{{}};", identifier(name)),
        };
        self.frame.declare(declared, name, value);
        Ok(text)
    }

    fn compound(&mut self, statement: &Statement) -> Written {
        let site = statement.site;
        match &statement.kind {
            Kind::If(..) => self.if_chain(statement, "")?,
            Kind::Loop(whole) => {
                self.frame.note_stores(slice::from_ref(statement));
                self.any_loop(whole, site)?;
            }
            Kind::Labelled(body, label) => {
                self.lines.plain("{");
                self.block(body, "}")?;
                self.lines.plain(format!("{}:;", identifier(label)));
            }
            Kind::Closure { name, by_move, held, routine } => {
                let held = held.iter().filter(|_| self.is_result_opaque());
                let held = String::from_iter(held.map(|name| format!(", {}", identifier(name))));
                let capture = if *by_move { "=" } else { "&" };
                let mutable = if *by_move || !held.is_empty() { " mutable" } else { "" };
                let parameters =
                    self.linker.parameter_list(self.frame, &routine.parameters).join(", ");
                let result = self.linker.declared(self.frame.function, Some(routine.result));
                let head =
                    format!("[{capture}{held}]({parameters}){mutable} WS_INLINE -> {result}");
                self.line(site, format!("auto {} = {head} {{", identifier(name)));
                let outer_result = self.result.replace(routine.result);
                // It may be called anywhere.
                let outer = self.frame.is_after_store.replace(true);
                self.block(&routine.body, "};")?;
                self.frame.is_after_store.set(outer);
                self.result = outer_result;
            }
            Kind::Ordered { order, place, value } => {
                let is_value_first =
                    matches!(self.frame.function.fill(*order), Fill::ValueFirst(true));
                let sides = if is_value_first { [value, place] } else { [place, value] };
                sides.into_iter().try_for_each(|side| self.each(side))?;
            }
            Kind::PerPlatform { gpu, cpu } => {
                self.lines.plain("#ifdef __CUDACC__");
                self.each(gpu)?;
                self.lines.end_conditional("#else");
                self.each(cpu)?;
                self.lines.end_conditional("#endif");
            }
            _ => unreachable!("the others are simple, or a pass has removed them"),
        }
        Ok(())
    }

    fn if_chain(&mut self, statement: &Statement, prefix: &str) -> Written {
        let Kind::If(condition, then, otherwise) = &statement.kind else {
            unreachable!("only called for an `if`")
        };
        let condition = self.bare(condition)?;
        self.line(statement.site, format!("{prefix}if ({condition}) {{"));
        match &otherwise[..] {
            [] => self.block(then, "}"),
            [next @ Statement { kind: Kind::If(..), .. }] => {
                self.indented(then)?;
                self.if_chain(next, "} else ")
            }
            _ => {
                self.block(then, "} else {")?;
                self.block(otherwise, "}")
            }
        }
    }

    fn any_loop(&mut self, Loop { header, unroll, poll, body }: &Loop, site: Site) -> Written {
        let in_iteration = match (poll, header) {
            (Poll::ByCount, _) => {
                self.polls += 1;
                self.line(site, format!("ws::PanicPoll _poll{};", self.polls));
                format!(" _poll{}.tick();", self.polls)
            }
            (Poll::ByClock, _) => " ws::poll_by_clock();".to_owned(),
            (Poll::BeforeLongCount, Header::Count { ty, start, end, .. }) => {
                let poll = self.bare(&code![
                    "ws::poll_if_long<",
                    Hole::Type(*ty),
                    ">(",
                    start,
                    ", ",
                    end,
                    ");"
                ])?;
                self.line(site, poll);
                String::new()
            }
            _ => String::new(),
        };
        let head = self.loop_header(header)?;
        match *unroll {
            Unroll::Default => {}
            Unroll::Fully => self.lines.plain("#pragma unroll"),
            Unroll::By(times) => {
                let times = self.tight(&Hole::Constant(times).into())?;
                self.lines.plain(format!("#pragma unroll {times}"));
            }
        }
        self.line(site, format!("{head} {{{in_iteration}"));
        self.block(body, "}")
    }

    fn loop_header(&mut self, header: &Header) -> Result<String, LinkError> {
        Ok(match header {
            Header::While(None, _) => "while (true)".to_owned(),
            Header::While(Some(condition), _) => format!("while ({})", self.bare(condition)?),
            Header::Count { ty, counter, start, end } => {
                let (ty, i) = (self.linker.ty(self.frame.function.ty(*ty)), identifier(counter));
                format!("for ({ty} {i} = {}; {i} < {}; {i}++)", self.bare(start)?, self.tight(end)?)
            }
            Header::Items { iterator, counter } => {
                let i = identifier(counter);
                format!("for (usize {i} = 0; {}.has({i}); {i}++)", self.tight(iterator)?)
            }
        })
    }
}

impl Linker {
    /// The declarations of a helper's or a closure's parameters.
    pub(super) fn parameter_list(&mut self, frame: &Frame<'_>, list: &[Parameter]) -> Vec<String> {
        let declare = |Parameter { name, ty }: &Parameter| {
            format!("{} {}", self.declared(frame.function, *ty), identifier(name))
        };
        list.iter().map(declare).collect()
    }

    /// The type of a parameter or a result.
    pub(super) fn declared(&mut self, function: &Function, ty: Option<FillId>) -> String {
        match ty {
            Some(ty) if !function.is_opaque(ty) => self.ty(function.ty(ty)),
            _ => "auto".to_owned(),
        }
    }
}
