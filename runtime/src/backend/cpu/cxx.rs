//! Finds the system's C++ compiler.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use crate::backend::installed;
use crate::error::{Error, Result};

const FIX: &str = "install g++ 12 or later, or set WARPSMITH_CXX to a compiler's path";

/// The compiler's `PWD`, and so the folder that its line tables name, wherever it runs.
pub const FOLDER: &str = "/proc/self/cwd";

pub struct Compiler {
    pub path: PathBuf,
    /// The first line that `--version` prints.
    pub version: String,
    /// For the cache.
    pub identity: String,
}

impl Compiler {
    pub fn get() -> Result<&'static Self> {
        static COMPILER: LazyLock<Result<Compiler>> = LazyLock::new(Compiler::find);
        COMPILER.as_ref().map_err(Error::clone)
    }

    fn find() -> Result<Self> {
        let name = installed::variable("WARPSMITH_CXX").unwrap_or("c++".into());
        let path = installed::program(&name).unwrap_or(name.into());
        let printed = run(&path, &["--version"], Path::new("/"))?.stdout;
        let version: String =
            String::from_utf8_lossy(&printed).lines().next().unwrap_or_default().into();
        // The file may be a wrapper, which stays the same when the compiler changes.
        let identity = format!("{version} {}", installed::fingerprint(&path));
        Ok(Self { path, version, identity })
    }

    pub fn run(&self, arguments: &[&str], folder: &Path) -> Result<Output> {
        let output = run(&self.path, arguments, folder)?;
        // The options ask for C++20, so an old compiler stops at them.
        let log = String::from_utf8_lossy(&output.stderr);
        let about_options = |line: &&str| {
            ["unrecognized command", "unknown argument", "in '-std="]
                .iter()
                .any(|s| line.contains(s))
        };
        match log.lines().find(about_options) {
            Some(complaint) if !output.status.success() => Err(Error::setup(
                format!("the C++ compiler is {}, and too old ({complaint})", self.version),
                FIX,
            )),
            _ => Ok(output),
        }
    }
}

fn run(path: &Path, arguments: &[&str], folder: &Path) -> Result<Output> {
    let variables = [("LC_ALL", "C"), ("PWD", FOLDER)];
    let output = Command::new(path).args(arguments).current_dir(folder).envs(variables).output();
    output.map_err(|error| {
        let path = path.display();
        let problem =
            format!("the CPU device needs a C++ compiler, but cannot run `{path}`: {error}");
        Error::setup(problem, FIX)
    })
}
