//! Blocks and `let`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, ExprUnsafe, Item, Pat, Stmt};

use super::pattern::{CheckedPattern, explicit_borrow};
use super::place::Access;
use super::{Checked, Checker, Context};
use crate::syntax::{bare_type, hidden};
use crate::tree::{Kind, Pattern, Place, Statement};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block, context: Context<'_>) -> Checked {
        let span = block.brace_token.span.open();
        let (statements, tail, shadow) = self.scoped(|this| this.block_contents(block, context));
        let has_tail = tail.is_some();
        let block = self.checked(Kind::Block(statements, tail), span, quote!(({ #shadow })));
        // A block without a tail is `()` unless it never ends, when it may have any type.
        if has_tail { block } else { self.with_destination(block, context, span) }
    }

    /// The statements of `block`, and then a tail that is checked in their scope.
    pub(super) fn after_statements(
        &mut self,
        block: &Block,
        tail: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        self.scoped(|this| {
            let (statements, _, before) = this.block_contents(block, Context::STATEMENT);
            let Checked { tree, shadow, .. } = tail(this);
            let site = tree.site;
            let tree =
                crate::tree::Expr { kind: Kind::Block(statements, Some(Box::new(tree))), site };
            Checked::new(tree, quote!(({ #before #shadow })))
        })
    }

    /// Twins are never unsafe, but a constant may be.
    pub(super) fn unsafe_block(&mut self, block: &ExprUnsafe, context: Context<'_>) -> Checked {
        let Checked { tree, shadow, hole } = self.block(&block.block, context);
        let keyword = block.unsafe_token;
        Checked { tree, shadow: quote!((#keyword { #shadow })), hole }
    }

    fn block_contents(
        &mut self,
        block: &Block,
        context: Context<'_>,
    ) -> (Vec<Statement>, Option<Box<crate::tree::Expr>>, TokenStream) {
        let (mut statements, mut tail, mut shadow) = (Vec::new(), None, TokenStream::new());
        for statement in &block.stmts {
            match statement {
                Stmt::Item(item @ Item::Macro(_)) => {
                    self.errors.at(item, "a macro cannot be defined in a kernel: put it outside the function, with `#[device]`");
                }
                Stmt::Item(item) => {
                    self.scopes.declare_item(item);
                    shadow.extend(quote!(#item));
                }
                _ => {}
            }
        }
        let (outer_group, mut groups) = (self.holes.current, Vec::new());
        for (index, statement) in block.stmts.iter().enumerate() {
            groups
                .extend(self.holes.start_group().map(|group| (std::mem::take(&mut shadow), group)));
            let has_semicolon = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_some(),
                Stmt::Macro(call) => call.semi_token.is_some(),
                _ => true,
            };
            let is_tail = !has_semicolon && index + 1 == block.stmts.len();
            let context = if is_tail { context } else { Context::STATEMENT };
            let Checked { tree, shadow: expr, .. } = match statement {
                Stmt::Expr(Expr::Verbatim(nothing), Some(_)) if nothing.is_empty() => continue,
                Stmt::Expr(expr, _) => self.expr(expr, context),
                Stmt::Macro(call) => self.macro_call(&call.mac, context),
                Stmt::Item(_) => continue,
                Stmt::Local(local) => {
                    let parallel = self.parallel_let(local);
                    let checked = parallel
                        .unwrap_or_else(|| self.let_statement(local).map(|only| vec![only]));
                    statements.extend(checked.tree);
                    shadow.extend(checked.shadow);
                    continue;
                }
            };
            if is_tail {
                tail = Some(Box::new(tree));
                shadow.extend(expr);
            } else {
                statements.push(Statement::Expr(tree));
                shadow.extend(if has_semicolon { quote!(#expr;) } else { quote!(let () = #expr;) });
            }
        }
        self.holes.current = outer_group;
        let mut whole = TokenStream::new();
        for (before, group) in groups {
            whole.extend([before, self.close_group(group)]);
        }
        whole.extend(shadow);
        (statements, tail, whole)
    }

    /// The statement that opens a group of holes, whose scope ends with the current block.
    fn close_group(&mut self, group: usize) -> TokenStream {
        self.scopes.holes.iter_mut().for_each(|known| _ = known.take_if(|hole| hole.is_in(group)));
        self.holes.open(group)
    }

    /// The place that `patterns` are matched against.
    pub(super) fn scrutinee<'p>(
        &mut self,
        expr: &Expr,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Checked<Place> {
        let patterns = Vec::from_iter(patterns);
        let mutable = patterns.iter().copied().filter_map(explicit_borrow).max();
        let borrow = |mutable| Access::Borrow { mutable, leaves_branch: false };
        let place = self.place(expr, mutable.map_or(Access::Read, borrow));
        if !patterns.iter().all(|pattern| matches!(pattern, Pat::Ident(_))) {
            self.note_destructured(&place.tree, expr);
        }
        place
    }

    /// The shadow of a scrutinee, tied to the holes that its patterns want.
    pub(super) fn tie_scrutinee<'p>(
        scrutinee: &TokenStream,
        patterns: impl IntoIterator<Item = &'p CheckedPattern>,
    ) -> TokenStream {
        let roots = patterns.into_iter().filter_map(|pattern| pattern.root);
        roots.fold(scrutinee.clone(), |shadow, root| quote!((*__ws::place(#root, &#shadow))))
    }

    /// `let (a, b) = (x, y);` needs no tuple.
    fn parallel_let(&mut self, local: &syn::Local) -> Option<Checked<Vec<Statement>>> {
        let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
        let (Pat::Tuple(names), Expr::Tuple(values)) = (&local.pat, &*init.expr) else {
            return None;
        };
        let is_name = |part: &Pat| matches!(part, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none());
        if names.elems.len() != values.elems.len() || !names.elems.iter().all(is_name) {
            return None;
        }
        let (values, shadows) = self.parts(&values.elems, Context::default());
        let statements = names.elems.iter().zip(values).map(|(name, value)| {
            let (pattern, site) = (self.pattern(name, false).tree, value.site);
            let value = Some(Place::Temporary(Box::new(value)));
            Statement::Let { ty: None, pattern, value, otherwise: None, site }
        });
        Some(Checked::new(statements.collect(), quote!(let #names = (#(#shadows,)*);)))
    }

    fn let_statement(&mut self, local: &syn::Local) -> Checked<Statement> {
        let (written, annotation) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let (span, site) = (local.let_token.span, self.site(local.let_token.span));
        let Some(init) = &local.init else {
            return self.deferred_let(written, annotation.map(|ty| quote!(: #ty)), site);
        };
        let value = self.scrutinee(&init.expr, [written]);
        let otherwise = init
            .diverge
            .as_ref()
            .map(|(_, block)| self.conditionally(|this| this.expr(block, Context::STATEMENT)));
        let private = self.lasting(written, &init.expr);
        let pattern = self.pattern(written, otherwise.is_some());
        if let (Pattern::Bind { local, .. }, Some(private)) = (&pattern.tree, private) {
            self.scopes.private.insert(*local, private);
        }

        // An annotation can coerce, unless the pattern borrows the place itself.
        let mut coerced = annotation.filter(|_| explicit_borrow(written).is_none());
        let (mut ty, mut shadow) = (None, value.shadow);
        if let Some(pointer @ syn::Type::BareFn(_)) = annotation.map(|ty| bare_type(ty)) {
            let message =
                "a kernel has no function pointers: leave the type out, or take an `impl Fn`";
            (coerced, shadow) = (None, self.refuse(pointer, message).shadow);
        }
        if let Some(annotation) = coerced {
            let (hole, fill) = self.typed_hole(syn::spanned::Spanned::span(annotation));
            let variable = hidden("value");
            shadow =
                quote!(({ let #variable: #annotation = #shadow; __ws::val(#hole, #variable) }));
            ty = Some(fill);
            if let Pattern::Bind { local, .. } = pattern.tree {
                self.scopes.holes[local] = Some(hole);
            }
        }
        let shadow = Self::tie_scrutinee(&shadow, [&pattern]);
        let (annotation, ties) = (annotation.iter(), pattern.ties);
        let diverge = otherwise.as_ref().map(|Checked { shadow, .. }| quote!(else { #shadow }));
        let shadow =
            quote::quote_spanned!(span=> let #written #(: #annotation)* = #shadow #diverge; #ties);
        let (pattern, value, otherwise) =
            (pattern.tree, Some(value.tree), otherwise.map(|block| block.tree));
        Checked::new(Statement::Let { ty, pattern, value, otherwise, site }, shadow)
    }

    /// `let` without a value declares each of its bindings.
    fn deferred_let(
        &mut self,
        written: &Pat,
        annotation: Option<TokenStream>,
        site: crate::tree::Site,
    ) -> Checked<Statement> {
        let CheckedPattern { tree: pattern, ties, .. } = self.pattern(written, false);
        let (mut ty, mut tie) = (None, TokenStream::new());
        match written {
            Pat::Ident(binding) if binding.subpat.is_none() => {
                let ((hole, fill), variable) =
                    (self.typed_hole(binding.ident.span()), &binding.ident);
                (ty, tie) = (Some(fill), quote!(__ws::place(#hole, &#variable);));
            }
            Pat::Tuple(tuple)
                if tuple
                    .elems
                    .iter()
                    .all(|part| matches!(part, Pat::Ident(b) if b.mutability.is_none())) => {}
            _ => self.errors.at(
                written,
                "in a kernel this `let` needs a value, or one `let` for each variable",
            ),
        }
        let statement = Statement::Let { ty, pattern, value: None, otherwise: None, site };
        Checked::new(statement, quote!(let #written #annotation; #ties #tie))
    }
}
