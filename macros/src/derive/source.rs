//! The source files around a derive, for what rustc does not pass to it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Attribute;
use syn::parse::Parser;
use walkdir::{DirEntry, WalkDir};

/// Put into the source text in front of this derive, to find it again among the tokens.
pub const MARK: &str = "__warpsmith_is_here";

/// The tokens of the file, with this derive marked. It is empty if the file cannot be had.
#[derive(Default)]
pub struct Source(pub TokenStream);

impl Source {
    pub fn read() -> Option<Self> {
        let span = proc_macro::Span::call_site();
        let source = fs::read_to_string(span.local_file()?).ok()?;
        let source = source.trim_start_matches('\u{feff}');
        let line: usize =
            source.split_inclusive('\n').take(span.line().checked_sub(1)?).map(str::len).sum();
        let (column, _) = source[line..].char_indices().nth(span.column().checked_sub(1)?)?;
        let (before, after) = source.split_at(line + column);
        // The file may not be what was compiled, as for a doc test.
        let own_text = span.source_text()?;
        if !after.starts_with(&own_text)
            || before.rsplit('\n').next()?.trim_start().starts_with("//")
        {
            return None;
        }
        format!("{before}{MARK}, {after}").parse().ok().map(Self)
    }

    /// All the attributes that are written on the type.
    pub fn attributes(&self) -> Vec<Attribute> {
        let run = marked_run(self.0.clone()).unwrap_or_default();
        Attribute::parse_outer.parse2(run).unwrap_or_default()
    }
}

struct File {
    path: PathBuf,
    text: String,
    /// Those between an `impl` and its first function. They spare most files from being parsed.
    header_words: BTreeSet<String>,
}

impl File {
    fn read(path: PathBuf) -> Option<Self> {
        let text = fs::read_to_string(&path).ok()?;
        // Each piece ends where a function starts, so it is searched only once.
        let headers = text.split("fn ").filter_map(|piece| Some(piece.split_once("impl")?.1));
        let is_separator = |c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '_';
        let words = headers.flat_map(|header| header.split(is_separator));
        Some(Self { header_words: words.map(str::to_owned).collect(), path, text })
    }
}

/// The tokens of the other Rust files that may have an `impl` of `ty`, in the folder of the package
/// that holds this derive, such as `src`.
pub fn files_that_may_implement(ty: &str) -> Vec<TokenStream> {
    static FOLDERS: Mutex<BTreeMap<PathBuf, Vec<File>>> = Mutex::new(BTreeMap::new());
    let (Some((own, folder)), Ok(mut folders)) = (own_file_and_folder(), FOLDERS.lock()) else {
        return Vec::new();
    };
    let files = folders.entry(folder).or_insert_with_key(|folder| rust_files(folder));
    let chosen = files.iter().filter(|file| file.header_words.contains(ty) && file.path != own);
    chosen.filter_map(|file| file.text.parse().ok()).collect()
}

fn own_file_and_folder() -> Option<(PathBuf, PathBuf)> {
    let own = proc_macro::Span::call_site().local_file()?.canonicalize().ok()?;
    let package = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
    let top = own.parent()?.strip_prefix(&package).ok()?.iter().next().unwrap_or_default();
    let folder = package.join(top);
    Some((own, folder))
}

fn rust_files(folder: &Path) -> Vec<File> {
    // Cargo tags its `target` folder.
    let is_source = |entry: &DirEntry| !entry.path().join("CACHEDIR.TAG").exists();
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_source);
    let paths = entries.flatten().map(DirEntry::into_path);
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "rs") && path.is_file())
        .filter_map(File::read)
        .collect()
}

/// The run of outer attributes of which one holds the mark.
fn marked_run(tokens: TokenStream) -> Option<TokenStream> {
    let (mut run, mut is_marked) = (TokenStream::new(), false);
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_brackets = |next: &TokenTree| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket);
        match &token {
            TokenTree::Punct(pound)
                if pound.as_char() == '#'
                    && let Some(brackets) = tokens.next_if(is_brackets) =>
            {
                is_marked |= brackets.to_string().contains(MARK);
                run.extend([token, brackets]);
            }
            _ if is_marked => break,
            TokenTree::Group(group) if let Some(found) = marked_run(group.stream()) => {
                return Some(found);
            }
            _ => run = TokenStream::new(),
        }
    }
    is_marked.then_some(run)
}

/// Whether `tokens` have `Trait for`, of any trait if none is given, and then `ty` or a macro's variable before the next group.
pub fn may_implement(tokens: TokenStream, of: Option<&str>, ty: &str) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is = |token: &TokenTree, word: &str| match token {
        TokenTree::Ident(ident) => crate::syntax::name(ident) == word,
        TokenTree::Punct(mark) => word.chars().eq([mark.as_char()]),
        _ => false,
    };
    tokens.iter().enumerate().any(|(at, token)| match (token, &tokens[at + 1..]) {
        (TokenTree::Group(group), _) => may_implement(group.stream(), of, ty),
        (_, [next, rest @ ..]) if of.is_none_or(|of| is(token, of)) && is(next, "for") => {
            let mut header = rest.iter().take_while(|token| !matches!(token, TokenTree::Group(_)));
            header.any(|token| is(token, ty) || is(token, "$"))
        }
        _ => false,
    })
}
