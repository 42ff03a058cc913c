//! Patterns.
//!
//! The shadow keeps a pattern as it was written. The types inside it are found by *probes*, one for
//! each step from a part to a part of that, because binding them in place would upset rustc's checks
//! on moves.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Pat, PatIdent, PatRange, PatSlice, RangeLimits, Token};

use super::expr::number;
use super::scope::{Key, shadow_name};
use super::{Checker, Hole};
use crate::syntax::{hidden, is_capitalised, last_ident, member_name};
use crate::tree::{Bound, FieldName, LocalId, Mode, Pattern};

pub struct CheckedPattern {
    pub tree: Pattern,
    /// The hole that the caller must tie to the matched place, if the pattern needs its type.
    pub root: Option<Hole>,
    /// Statements for the shadow, to follow the pattern where its bindings are in scope.
    pub ties: TokenStream,
}

#[derive(Default)]
struct Walk {
    /// The bindings so far. Each alternative of an or-pattern binds the same ones.
    bindings: Vec<(Key, LocalId, Mode)>,
    /// The parts on the way to the current one, from the whole value inwards.
    path: Vec<Part>,
    ties: TokenStream,
}

struct Part {
    /// A pattern that binds `part` to this part of the previous one; none for a dereference.
    probe: Option<TokenStream>,
    hole: Option<Hole>,
}

#[derive(Clone, Copy)]
struct Position {
    /// The pattern may fail, so a capitalised name is a constant and not a binding.
    refutable: bool,
    /// A reference may have been passed through, which makes bindings borrow.
    may_borrow: bool,
}

impl Checker<'_> {
    /// Checks a pattern, and brings its bindings into scope.
    pub(super) fn pattern(&mut self, pattern: &Pat, refutable: bool) -> CheckedPattern {
        let mut walk = Walk { path: vec![Part { probe: None, hole: None }], ..Walk::default() };
        let tree = self.walk(pattern, Position { refutable, may_borrow: false }, &mut walk);
        for (key, local, _) in walk.bindings {
            self.scopes.bring_into_scope(key, local);
        }
        CheckedPattern { tree, root: walk.path[0].hole, ties: walk.ties }
    }

    fn walk(&mut self, pattern: &Pat, at: Position, walk: &mut Walk) -> Pattern {
        let part = hidden("part");
        let inner = Position { may_borrow: true, ..at };
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Wild,
            Pat::Paren(paren) => self.walk(&paren.pat, at, walk),
            Pat::Ident(binding)
                if !(at.refutable && is_plain(binding) && is_capitalised(&binding.ident)) =>
            {
                self.binding(binding, at, walk)
            }
            Pat::Ident(_) | Pat::Path(_) => {
                let (hole, span) = (self.current_hole(walk), pattern.span());
                let constant = self.pattern_constant(pattern, hole, walk);
                Pattern::Constant(self.fill("ty", &[hole], span), constant)
            }
            Pat::Or(or) => {
                let at = Position { refutable: true, ..at };
                Pattern::Or(or.cases.iter().map(|case| self.walk(case, at, walk)).collect())
            }
            Pat::Reference(reference) => {
                let at = Position { may_borrow: false, ..at };
                Pattern::Deref(Box::new(self.descend(None, &reference.pat, at, walk)))
            }
            Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(text), .. }) => {
                let bytes =
                    text.value().into_iter().map(|byte| syn::LitByte::new(byte, text.span()));
                self.walk(&syn::parse_quote_spanned!(text.span()=> [#(#bytes),*]), at, walk)
            }
            Pat::Lit(literal) => {
                self.comparisons([("==", &Expr::Lit(literal.clone()))], pattern.span(), walk)
            }
            Pat::Range(PatRange { start, limits, end, .. }) => {
                let below = if let RangeLimits::Closed(_) = limits { "<=" } else { "<" };
                let bounds = start
                    .iter()
                    .map(|low| (">=", &**low))
                    .chain(end.iter().map(|high| (below, &**high)));
                self.comparisons(bounds, pattern.span(), walk)
            }
            Pat::Tuple(tuple) => {
                let counts_from_end =
                    tuple.elems.iter().rev().skip(1).any(|part| matches!(part, Pat::Rest(_)));
                let fill = counts_from_end.then(|| {
                    let hole = self.current_hole(walk);
                    self.fill("aggregate", &[hole], pattern.span())
                });
                Pattern::Fields(
                    fill,
                    self.positional(&tuple.elems, inner, walk, |parts| quote!((#parts))),
                )
            }
            Pat::TupleStruct(tuple) => {
                let (path, fill) = (&tuple.path, self.pattern_variant(&tuple.path, walk));
                Pattern::Fields(
                    Some(fill),
                    self.positional(&tuple.elems, inner, walk, |parts| quote!(#path(#parts))),
                )
            }
            Pat::Struct(record) => {
                let (path, fill) = (&record.path, self.pattern_variant(&record.path, walk));
                let fields = record.fields.iter().map(|syn::FieldPat { member, pat, .. }| {
                    (
                        FieldName::Named(member_name(member)),
                        self.descend(Some(quote!(#path { #member: #part, .. })), pat, inner, walk),
                    )
                });
                Pattern::Fields(Some(fill), fields.collect())
            }
            Pat::Slice(slice) => self.slice_pattern(slice, inner, walk),
            _ => {
                self.errors.at(pattern, "this kind of pattern cannot be translated for a kernel");
                Pattern::Wild
            }
        }
    }

    fn descend(
        &mut self,
        probe: Option<TokenStream>,
        pattern: &Pat,
        at: Position,
        walk: &mut Walk,
    ) -> Pattern {
        walk.path.push(Part { probe, hole: None });
        let tree = self.walk(pattern, at, walk);
        walk.path.pop();
        tree
    }

    /// A hole with the type of the part being matched, perhaps behind more references.
    fn current_hole(&mut self, walk: &mut Walk) -> Hole {
        let mut outer: Option<Hole> = None;
        for Part { probe, hole: known } in &mut walk.path {
            let hole = *known.get_or_insert_with(|| {
                let (hole, part) = (self.hole(), hidden("part"));
                walk.ties.extend(outer.map(|outer| match probe {
                    Some(probe) => quote!(if let #probe = *__ws::any_place(#outer) { __ws::val(#hole, #part); }),
                    None => quote!(__ws::place(#hole, &**__ws::any_place(#outer));),
                }));
                hole
            });
            outer = Some(hole);
        }
        outer.expect("the path starts with the whole value")
    }

    fn binding(&mut self, binding: &PatIdent, at: Position, walk: &mut Walk) -> Pattern {
        let (key, variable) = (Key::of(&binding.ident), shadow_name(&binding.ident));
        let known = walk.bindings.iter().find(|(known, ..)| *known == key);
        let local = match known {
            Some(&(_, local, _)) => local,
            None => self.scopes.new_local(
                &binding.ident,
                binding.by_ref.is_none() && binding.mutability.is_some(),
            ),
        };
        let mode = if binding.by_ref.is_some() {
            Mode::Reference
        } else if at.may_borrow && binding.mutability.is_none() {
            let (hole, ty) = self.typed_hole(binding.ident.span());
            walk.ties.extend(quote!(__ws::place(#hole, &#variable);));
            self.scopes.holes[local] = Some(hole);
            Mode::Inferred(ty)
        } else {
            Mode::Value
        };
        if at.refutable {
            // Fails if the name is a constant's after all.
            walk.ties.extend(quote!(&raw const #variable;));
        }
        walk.bindings.push((key, local, mode));
        let and = binding
            .subpat
            .as_ref()
            .map_or(Pattern::Wild, |(_, pattern)| self.walk(pattern, at, walk));
        Pattern::Bind { local, mode, and: Box::new(and) }
    }

    fn pattern_variant(&mut self, path: &syn::Path, walk: &mut Walk) -> crate::tree::Fill {
        let hole = self.current_hole(walk);
        let (fill, probe) = self.variant(hole, path, last_ident(path).span());
        walk.ties.extend(probe);
        fill
    }

    fn pattern_constant(
        &mut self,
        path: &impl ToTokens,
        hole: Hole,
        walk: &mut Walk,
    ) -> crate::tree::Fill {
        let (fill, value) = self.constant(path, "", path.span());
        walk.ties.extend(quote!(__ws::val(__ws::peeled(#hole), #value);));
        fill
    }

    fn comparisons<'e>(
        &mut self,
        bounds: impl IntoIterator<Item = (&'static str, &'e Expr)>,
        span: Span,
        walk: &mut Walk,
    ) -> Pattern {
        let hole = self.current_hole(walk);
        let mut comparisons = Vec::new();
        for (operator, bound) in bounds {
            let bound = match (number(bound), bound) {
                (Some(number), _) => Bound::Number(number.digits),
                (_, Expr::Lit(syn::ExprLit { lit: syn::Lit::Bool(truth), .. })) => {
                    Bound::Number(u8::from(truth.value).to_string())
                }
                (_, Expr::Lit(text)) => {
                    self.errors.at(text, "a kernel cannot match on text: match on an enum, or on bytes as `b\"text\"`");
                    continue;
                }
                _ => Bound::Constant(self.pattern_constant(bound, hole, walk)),
            };
            comparisons.push((operator, bound));
        }
        Pattern::Compare(self.fill("ty", &[hole], span), comparisons)
    }

    /// The parts of a tuple or tuple struct. Those after a `..` are numbered from the end.
    fn positional(
        &mut self,
        parts: &Punctuated<Pat, Token![,]>,
        at: Position,
        walk: &mut Walk,
        enclose: impl Fn(TokenStream) -> TokenStream,
    ) -> Vec<(FieldName, Pattern)> {
        let rest = parts.iter().position(is_rest);
        let fields = parts.iter().enumerate().filter(|&(index, _)| Some(index) != rest);
        let fields = fields.map(|(index, pattern)| {
            let from_end = rest.is_some_and(|rest| index > rest);
            let name = match from_end {
                true => FieldName::FromEnd((parts.len() - index) as u32),
                false => FieldName::Named(index.to_string()),
            };
            (name, self.descend(Some(enclose(only(index, parts))), pattern, at, walk))
        });
        fields.collect()
    }

    fn slice_pattern(&mut self, slice: &PatSlice, at: Position, walk: &mut Walk) -> Pattern {
        let parts = slice.elems.iter().enumerate().map(|(index, pattern)| {
            let probe = only(index, &slice.elems);
            self.descend(Some(quote!([#probe])), pattern, at, walk)
        });
        let mut front: Vec<Pattern> = parts.collect();
        let Some(rest) = slice.elems.iter().position(is_rest) else {
            return Pattern::Slice { front, rest: None, back: Vec::new() };
        };
        let back = front.split_off(rest + 1);
        Pattern::Slice { rest: front.pop().map(Box::new), front, back }
    }
}

fn is_plain(binding: &PatIdent) -> bool {
    binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none()
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

/// A list like `parts` that binds only the one at `wanted`.
fn only(wanted: usize, parts: &Punctuated<Pat, Token![,]>) -> TokenStream {
    let parts = parts.iter().enumerate().map(|(index, pattern)| match () {
        () if is_rest(pattern) => quote!(..),
        () if index == wanted => hidden("part").into_token_stream(),
        () => quote!(_),
    });
    quote!(#(#parts,)*)
}

/// Whether a pattern has a `ref` binding, and whether one of those is `ref mut`.
pub fn explicit_borrow(pattern: &Pat) -> Option<bool> {
    struct Finder(Option<bool>);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.0 = self.0.max(binding.by_ref.map(|_| binding.mutability.is_some()));
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut finder = Finder(None);
    syn::visit::Visit::visit_pat(&mut finder, pattern);
    finder.0
}
