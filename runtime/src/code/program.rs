//! A linked kernel: its text, and the tables that explain what it reports.

use std::collections::BTreeSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::feature::Feature;
use super::flat::Reader;
use super::function::Function;
use super::link::directive_name;

/// What every program needs, after its platform's header: the types, and then the functions.
const TYPES: [&str; 2] = [include_str!("prelude/traits.h"), include_str!("prelude/values.h")];
const PRELUDE: [&str; 4] = [
    include_str!("prelude/closures.h"),
    include_str!("prelude/control.h"),
    include_str!("prelude/index.h"),
    include_str!("prelude/arithmetic.h"),
];

/// A `ws::Site` has the number of its place in this many bits, and above them that of its kernel.
const PLACE_BITS: u32 = 20;
const NO_PLACE: u32 = (1 << PLACE_BITS) - 1;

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
    /// The file, as `file!()` names it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Text that stays on the host, and that the device knows by number.
#[derive(Debug)]
pub(crate) enum Message {
    Text(String),
    Format(fn(&mut Reader<'_>) -> String),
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
    pub min_blocks: u32,
    /// The blocks in a cluster.
    pub cluster: u32,
    pub(crate) features: BTreeSet<Feature>,
    /// Whether it has a `ptx!`, which may use what only one architecture has.
    pub(crate) has_ptx: bool,
    pub fast_math: bool,
    /// Whether it begins by waiting for the kernel before, and so may be launched ahead of its end.
    pub starts_early: bool,
    /// The alignment that dynamic shared memory must have, which is also `WS_SHARED_ALIGN`.
    pub shared_align: usize,
    /// Whether it has an enum or `Option` in which a race can leave a `bool` that is neither true nor false.
    pub(crate) may_tear_bool: bool,
    /// Whether threads hear from each other, and so may depend on one that has panicked.
    pub(crate) threads_meet: bool,
    /// The launched kernel, and then those that can be spawned under it.
    pub(crate) kernels: Vec<&'static Function>,
    pub(crate) headers: Vec<&'static Header>,
    /// Layouts of `Option`s, which must come before any function that uses one.
    pub(crate) niches: String,
    pub(crate) code: String,
    pub(crate) sites: Vec<Location>,
    pub(crate) messages: Vec<Message>,
}

impl Program {
    /// The whole translation unit, on top of a back end's `platform` header.
    pub fn source(&self, platform: &str) -> String {
        let mut text = format!("#define WS_SHARED_ALIGN {}\n", self.shared_align);
        text += &format!("#define WS_KERNELS {}\n", self.kernels.len());
        text += &format!("#define WS_THREADS_MEET {}\n", self.threads_meet);
        text += &format!("#define WS_NO_PLACE {NO_PLACE}\n");
        text += &format!("#define WS_F16_FROM_F64 {}\n", f16_rounding(half::f16::from_f64));
        if self.features.iter().any(|feature| feature.needs_exit_guard()) {
            let Self { min_blocks, cluster, .. } = self;
            text += &format!(
                "#define WS_EXIT_GUARD\n#define WS_THREADS {}\n",
                self.threads.unwrap_or(0)
            );
            text += &format!("#define WS_MIN_BLOCKS {min_blocks}\n#define WS_CLUSTER {cluster}\n");
            text.extend(
                self.features.iter().map(|feature| format!("#define WS_USES_{feature:?}\n")),
            );
        }
        text += include_str!("prelude/scalars.h");
        text += platform;
        text.extend(TYPES.into_iter().chain([&*self.niches]));
        text.extend(PRELUDE.into_iter().chain(self.headers.iter().map(|header| header.text)));
        text + "// The kernel, and the types, constants and functions that it uses.\n\n"
            + &self.code
    }

    /// The Rust line of a `ws::Site`.
    pub fn location(&self, site: u32) -> Option<Location> {
        self.sites.get((site & NO_PLACE) as usize).copied()
    }

    /// The kernel that a `ws::Site` is in.
    pub fn kernel_at(&self, site: u32) -> &'static Function {
        self.kernels[(site >> PLACE_BITS) as usize]
    }

    /// The `ws::Site` of a place, or of none, in the kernel with this number.
    pub fn site_in(kernel: usize, place: Option<u32>) -> u32 {
        (kernel as u32) << PLACE_BITS | place.map_or(NO_PLACE, |place| place & NO_PLACE)
    }

    pub(crate) fn uses(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The first thing that it uses, and a card of this compute capability lacks.
    pub(crate) fn lacks(&self, capability: (u32, u32)) -> Option<Feature> {
        self.features.iter().copied().find(|feature| !feature.is_on(capability))
    }

    /// Whether the kernel launches others from the device.
    pub fn spawns(&self) -> bool {
        self.kernels.len() > 1
    }

    /// The first `ws::Site` on a line, in a file that is named as a `#line` directive names it.
    pub fn site_on(&self, file: &str, line: u32) -> Option<u32> {
        let on_line = (0..)
            .zip(&self.sites)
            .filter(|(_, at)| at.line == line && directive_name(at.file) == file);
        on_line.min_by_key(|(_, at)| at.column).map(|(site, _)| site)
    }

    /// The text of a `panic!` or `println!`, from the words that the device wrote for it.
    pub fn message(&self, message: u32, words: &[u64]) -> String {
        let format = match self.messages.get(message as usize) {
            Some(Message::Format(format)) => format,
            Some(Message::Text(text)) => return text.clone(),
            None => return String::new(),
        };
        let mut words = Reader::new(words, &self.messages);
        // It runs the user's own `Display` and `Debug`.
        match catch_unwind(AssertUnwindSafe(|| format(&mut words))) {
            Ok(text) if words.ran_out => text + " (the values were too large to report whole)",
            Ok(text) => text,
            Err(_) => "(formatting the message panicked)".to_owned(),
        }
    }
}

/// The function in `half.h` that does as `from_f64`, which in `half` depends on the host's processor.
fn f16_rounding(from_f64: fn(f64) -> half::f16) -> &'static str {
    let tie = 1.0 + 0.5f64.powi(11);
    let rounds_up = |excess: i32| from_f64(tie + 0.5f64.powi(excess)) > half::f16::ONE;
    match (rounds_up(22), rounds_up(40)) {
        (true, true) => "to_odd_f32",
        (true, false) => "f32",
        (false, _) => "high_half_to_odd_f32",
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::f16_rounding;

    #[test]
    fn each_way_to_round_to_f16_is_recognised() {
        assert_eq!(f16_rounding(|x| f16::from_f32(x as f32)), "f32");
        assert_eq!(f16_rounding(f16::from_f64_const), "high_half_to_odd_f32");
        assert_eq!(
            f16_rounding(|x| f16::from_f32(f32::from_bits((x as f32).to_bits() | 1))),
            "to_odd_f32"
        );
    }
}
