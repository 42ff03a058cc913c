//! The example that sorts files.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::{run, stdout_of_success};

/// A file laid out as `numpy.save` does it.
fn npy(version: u8, descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let length_bytes = if version == 1 { 2 } else { 4 };
    let dict =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    let width = (8 + length_bytes + dict.len() + 1).next_multiple_of(64) - 8 - length_bytes - 1;
    let header = format!("{dict:width$}\n");
    let length = &header.len().to_le_bytes()[..length_bytes];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), data].concat()
}

/// The type and the values that the example writes for this input, in one dimension.
fn sorted<T: npyz::Deserialize>(input: &[u8], options: &[&str]) -> (String, Vec<T>) {
    let (descr, shape, values) = written(input, options);
    assert_eq!(shape.len(), 1);
    (descr, values)
}

fn written<T: npyz::Deserialize>(input: &[u8], options: &[&str]) -> (String, Vec<u64>, Vec<T>) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    stdout_of_success(run("sort", folder.path(), &[&["in", "-o", "out.npy"], options].concat()));
    let output =
        npyz::NpyFile::new(fs::File::open(folder.path().join("out.npy")).unwrap()).unwrap();
    assert_eq!(output.order(), npyz::Order::C);
    (output.dtype().descr(), output.shape().to_vec(), output.into_vec().unwrap())
}

#[track_caller]
fn assert_refused(input: &[u8], options: &[&str], cause: &str) {
    assert_fails(input, options, "error: cannot read in: ", cause);
}

#[track_caller]
fn assert_fails(input: &[u8], options: &[&str], start: &str, cause: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    fs::write(folder.path().join("old.npy"), "precious").unwrap();
    for target in ["old.npy", "new.npy"] {
        let output = run("sort", folder.path(), &[&["in", "-o", target], options].concat());
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.starts_with(start) && message.contains(cause), "{message}");
    }
    assert_eq!(fs::read(folder.path().join("old.npy")).unwrap(), b"precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn with_no_arguments_it_names_the_device_and_checks_the_result() {
    let printed = stdout_of_success(run("sort", Path::new("."), &[]));
    for part in ["device: ", "million keys a second", "the result equals"] {
        assert!(printed.contains(part), "{printed}");
    }
}

#[test]
fn a_fortran_matrix_of_big_endian_floats() {
    let data = [2.5f64, f64::INFINITY, -1.0, 0.0, -7.0, 1.0].map(f64::to_be_bytes).concat();
    let expected = vec![-7.0, -1.0, 0.0, 1.0, 2.5, f64::INFINITY];
    assert_eq!(sorted(&npy(1, "'>f8'", "True", "(2, 3)", &data), &[]), ("'>f8'".into(), expected));
}

/// `[[[3, 9], [1, 9], [5, 0]], [[2, 4], [8, 7], [2, 6]]]`, as big-endian floats in Fortran order.
fn cube() -> Vec<u8> {
    let stored = [3u8, 2, 1, 8, 5, 2, 9, 4, 9, 7, 0, 6].map(|x| f32::from(x).to_be_bytes());
    npy(1, "'>f4'", "True", "(2, 3, 2)", &stored.concat())
}

#[test]
fn values_along_an_axis() {
    for (options, shape, expected) in [
        ("--axis 0", &[2, 3, 2][..], &[2u8, 4, 1, 7, 2, 0, 3, 9, 8, 9, 5, 6][..]),
        ("--axis -2 --descending", &[2, 3, 2], &[5, 9, 3, 9, 1, 0, 8, 7, 2, 6, 2, 4]),
        ("--axis=-1 --top-k 1", &[2, 3, 1], &[9, 9, 5, 4, 8, 6]),
        ("--top-k 3", &[3], &[9, 9, 8]),
        ("--axis 1 --top-k 0", &[2, 0, 2], &[]),
    ] {
        let expected = expected.iter().copied().map(f32::from).collect();
        let options: Vec<&str> = options.split(' ').collect();
        assert_eq!(written(&cube(), &options), ("'>f4'".into(), shape.to_vec(), expected));
    }
}

#[test]
fn indices_count_in_row_major_order() {
    for (options, shape, expected) in [
        ("--argsort", &[12][..], &[5i64, 2, 6, 10, 0, 7, 4, 11, 9, 8, 1, 3][..]),
        ("--argsort --axis 1 --descending", &[2, 3, 2], &[2, 0, 0, 1, 1, 2, 1, 1, 0, 2, 2, 0]),
        ("--argsort --top-k 3", &[3], &[1, 3, 8]),
    ] {
        let options: Vec<&str> = options.split(' ').collect();
        assert_eq!(written(&cube(), &options), ("'<i8'".into(), shape.to_vec(), expected.to_vec()));
    }
}

#[test]
fn a_bad_axis_or_k_is_named() {
    let refused =
        |input: &[u8], options: &[&str], cause| assert_fails(input, options, "error: ", cause);
    refused(&cube(), &["--axis", "3"], "axis 3 is out of range for an array of rank 3");
    refused(&cube(), &["--axis", "-4"], "axis -4 is out of range for an array of rank 3");
    refused(&cube(), &["--axis", "1", "--top-k", "4"], "cannot take the top 4 of 3 elements");
    refused(&npy(1, "'|u1'", "False", "()", &[1]), &["--axis", "-1"], "of rank 0");
}

#[test]
fn bools_and_halves() {
    assert_eq!(
        sorted::<bool>(&npy(1, "'|b1'", "False", "(3,)", &[1, 0, 1]), &[]).1,
        [false, true, true]
    );
    let [low, high] = [-2.0, 0.5].map(half::f16::from_f32);
    let input = npy(1, "'>f2'", "False", "(2,)", &[high, low].map(half::f16::to_be_bytes).concat());
    assert_eq!(sorted(&input, &[]), ("'>f2'".into(), vec![low, high]));
}

#[test]
fn later_header_versions() {
    for version in [2, 3] {
        let input = npy(version, "'|i1'", "False", "(3,)", &[1, 255, 0]);
        assert_eq!(sorted(&input, &[]), ("'|i1'".into(), vec![-1i8, 0, 1]));
    }
}

#[test]
fn a_scalar_and_an_empty_array() {
    assert_eq!(sorted::<u16>(&npy(1, "'<u2'", "False", "()", &[1, 2]), &[]).1, [513]);
    assert_eq!(sorted::<i64>(&npy(1, "'<i8'", "False", "(4, 0)", &[]), &[]).1, []);
    assert_eq!(written::<i64>(&npy(1, "'<i8'", "True", "(4, 0)", &[]), &["--axis", "0"]).1, [4, 0]);
}

#[test]
fn raw_keys() {
    let data = [3i32, -2, 1].map(i32::to_ne_bytes).concat();
    assert_eq!(sorted::<i32>(&data, &["--raw", "i32"]).1, [-2, 1, 3]);
    assert_refused(&data, &["--raw", "u64"], "12 bytes are not a whole number of 8-byte keys");
}

#[test]
fn a_file_can_be_larger_than_the_memory_that_is_allowed() {
    let keys = Vec::from_iter((0..40_000u32).map(|i| i.wrapping_mul(0x9e37_79b9) >> 24));
    let data = Vec::from_iter(keys.iter().flat_map(|key| key.to_ne_bytes()));
    let mut order = Vec::from_iter(0..keys.len() as i64);
    order.sort_by_key(|&i| keys[i as usize]);
    assert!(sorted::<i64>(&data, &["--raw", "u32", "--memory", "100 kB", "--argsort"]).1 == order);
    let found = sorted::<u32>(&data, &["--raw", "u32", "--memory=64KiB", "--descending"]).1;
    assert!(found.into_iter().eq(order.iter().rev().map(|&i| keys[i as usize])));
    assert_fails(
        &data,
        &["--raw", "u32", "--memory", "9"],
        "error: out of memory",
        "the memory limit is 9",
    );
}

#[test]
fn a_truncated_file_is_refused() {
    let whole = npy(1, "'<u4'", "False", "(3,)", &[0; 12]);
    assert_refused(&whole[..whole.len() - 1], &[], "needs 12 bytes of data, and there are 11");
    for len in [3, 7, 9, 40] {
        assert_refused(&whole[..len], &[], "truncated");
    }
    assert_refused(&[], &[], "empty");
}

#[test]
fn another_type_is_refused() {
    for descr in ["'<c8'", "'<f16'", "'<U3'", "'|O'", "'<M8[ns]'", "[('x', '<f4'), ]"] {
        assert_refused(
            &npy(1, descr, "False", "(1,)", &[0; 16]),
            &[],
            &format!("its type is {descr}"),
        );
    }
    assert_refused(b"1,2,3\n", &[], "not a .npy file");
}

#[test]
fn an_absurd_header_is_refused() {
    let with_shape = |shape: &str| npy(1, "'<u4'", "False", shape, &[0; 4]);
    assert_refused(&with_shape("(1000000000000000,)"), &[], "truncated");
    assert_refused(&with_shape("(4294967296, 4294967296, 1)"), &[], "no file can hold");
    assert_refused(&with_shape("(-1,)"), &[], "header is not valid");
    assert_refused(&with_shape(&"(".repeat(100)), &[], "header is damaged");
    assert_refused(&npy(9, "'<u4'", "False", "(1,)", &[0; 4]), &[], "unsupported version");
}

#[test]
fn paths_that_cannot_be_used_are_named() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("in.npy"), npy(1, "'|u1'", "False", "(1,)", &[0])).unwrap();
    for (args, start) in [
        (["absent.npy", "-o", "out.npy"], "error: cannot read absent.npy: No such file"),
        (["in.npy", "-o", "absent/out.npy"], "error: cannot write absent/out.npy: No such file"),
        (["in.npy", "-o", "."], "error: cannot write .: it is not a regular file"),
    ] {
        let message = String::from_utf8(run("sort", folder.path(), &args).stderr).unwrap();
        assert!(message.starts_with(start), "{message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
