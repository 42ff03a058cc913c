//! A linked kernel: its text, and the tables that explain what it reports.

/// A piece of the C++ prelude. A program includes only those that it uses.
#[derive(Debug)]
pub struct Header {
    pub name: &'static str,
    pub text: &'static str,
    /// The optional headers that must come before this one.
    pub needs: &'static [&'static Header],
}

/// A place in a Rust source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

/// One kernel with everything that it calls.
#[derive(Debug)]
pub struct Program {
    /// The kernel's Rust name.
    pub name: &'static str,
    /// Where the kernel is defined.
    pub defined_at: Location,
    /// The symbol of the `extern "C" __global__` function.
    pub entry: String,
    /// The block size that the kernel demands.
    pub threads: Option<u32>,
    pub fast_math: bool,
    /// Whether it can reach a `println!`.
    pub prints: bool,
    /// The alignment that dynamic shared memory must have, which is also `WS_SHARED_ALIGN`.
    pub shared_align: usize,
    pub(crate) headers: Vec<&'static Header>,
    pub(crate) code: String,
    pub(crate) sites: Vec<Location>,
}

impl Program {
    /// The whole translation unit, on top of a back end's `platform` header.
    pub fn source(&self, platform: &str) -> String {
        let mut text = format!("#define WS_SHARED_ALIGN {}\n", self.shared_align);
        text += include_str!("prelude/scalars.h");
        text += platform;
        for header in &self.headers {
            text += header.text;
        }
        text + &self.code
    }

    /// The Rust line of a `ws::Site`.
    pub fn location(&self, site: u32) -> Option<Location> {
        self.sites.get(site as usize).copied()
    }

    /// The text of a `panic!` or `println!`, from the words that the device wrote for it.
    pub fn message(&self, message: u32, words: &[u64]) -> String {
        format!("{message} {words:?}")
    }
}
