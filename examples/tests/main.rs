//! The examples, run as programs. `cargo test` builds them beside the tests.

mod sort;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Output};

fn run(example: &str, folder: &Path, args: &[&str]) -> Output {
    let tests = std::env::current_exe().unwrap();
    let program = tests.parent().unwrap().with_file_name("examples").join(example);
    let output = Command::new(&program).args(args).current_dir(folder).output();
    output.unwrap_or_else(|error| {
        panic!("{}: {error}; build it with `cargo build --examples`", program.display())
    })
}

#[track_caller]
fn stdout_of_success(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each of these checks its own result, and then prints a line that has the text.
macro_rules! self_checking {
    ($($(#[$attribute:meta])* $example:ident: $text:literal,)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $example() {
            let printed = stdout_of_success(run(stringify!($example), Path::new("."), &[]));
            assert!(printed.contains($text), "{printed}");
        }
    )*};
}
self_checking! {
    attention: "attended over",
    axpy: "[0.0, 4.0, 6.0]",
    fit_curve: "from the curve",
    histogram: "8000 of the 43000 bytes",
    matmul: "multiplied",
    nbody: "the first body",
    neighbours: "pairs of neighbours",
    query: "region ?: ",
    sampling: "drew the tokens",
    softmax: "8 rows",
    tensor_cores: "multiplied",
    #[ignore = "needs a GPU"]
    with_cublas: "peaks at [5, 10, 15]",
    #[ignore = "needs a GPU"]
    with_cudarc: "sorted 1000000 keys",
}

/// The width and the pixels of the picture that an example saves where its first argument says.
fn picture_of(example: &str, further_args: &[&str]) -> (usize, Vec<[u8; 3]>) {
    let folder = tempfile::tempdir().unwrap();
    stdout_of_success(run(example, folder.path(), &[&["saved.png"], further_args].concat()));
    let file = BufReader::new(File::open(folder.path().join("saved.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
    let frame = reader.next_frame(pixels.as_flattened_mut()).unwrap();
    (frame.width as usize, pixels)
}

#[test]
fn mandelbrot_saves_a_picture_that_is_black_only_in_the_set() {
    let (width, pixels) = picture_of("mandelbrot", &[]);
    assert_eq!((width, pixels.len()), (640, 640 * 480));
    let (origin, three_quarters) = (240 * 640 + 440, 240 * 640 + 590);
    assert_eq!([pixels[origin], pixels[three_quarters]], [[0; 3], [8, 18, 32]]);
}

#[test]
fn path_tracer_saves_a_picture_of_a_red_sphere_under_a_blue_sky() {
    let (width, pixels) = picture_of("path_tracer", &["2"]);
    assert_eq!((width, pixels.len()), (480, 480 * 270));
    let patch = |column: usize, row: usize| {
        let pixels = || pixels.chunks(width).skip(row).take(8).flat_map(|row| &row[column..][..8]);
        [0, 2].map(|channel| pixels().map(|pixel| u32::from(pixel[channel])).sum::<u32>())
    };
    let ([sky_red, sky_blue], [sphere_red, sphere_blue]) = (patch(0, 0), patch(110, 100));
    assert!(sky_blue > sky_red && 2 * sphere_red > 3 * sphere_blue);
}
