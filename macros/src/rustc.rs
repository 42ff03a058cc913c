//! What rustc was asked to do. A procedural macro runs inside it, and so sees its command line.

use std::sync::LazyLock;

/// With the files of arguments read. An editor gives none of use.
pub static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    with_files(std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()))
});

fn with_files(arguments: impl Iterator<Item = String>) -> Vec<String> {
    let each = arguments.flat_map(|argument| match argument.strip_prefix('@') {
        Some(file) => {
            std::fs::read_to_string(file).unwrap_or_default().lines().map(String::from).collect()
        }
        None => vec![argument],
    });
    each.collect()
}

/// Whether a shadow must confirm each call's twin, and explain a missing one.
///
/// The runtime's own calls mean the same in every program, so only the build of its unit tests pays for that.
pub fn confirms_calls() -> bool {
    static IS_RUNTIME: LazyLock<bool> = LazyLock::new(|| {
        ARGUMENTS.windows(2).any(|pair| pair == ["--crate-name", "warpsmith"])
            && !ARGUMENTS.iter().any(|argument| argument == "--test")
    });
    !*IS_RUNTIME
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_of_arguments_is_read() {
        let file = std::env::temp_dir().join(format!("warpsmith-arguments-{}", std::process::id()));
        std::fs::write(&file, "-C\noverflow-checks=off\n").unwrap();
        let found = super::with_files(["-O".into(), format!("@{}", file.display())].into_iter());
        std::fs::remove_file(file).unwrap();
        assert_eq!(found, ["-O", "-C", "overflow-checks=off"]);
    }
}
