//! Sorts generated keys, the values of a NumPy array, or any file taken as keys.
//!
//! ```text
//! cargo run --release --example sort
//! cargo run --release --example sort -- IN.npy -o OUT.npy
//! cargo run --release --example sort -- FILE --raw u64 -o OUT.npy
//! ```

use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueEnum};
use npyz::{DType, NpyFile, NpyHeader, TypeChar, WriterBuilder};
use warpsmith::{Device, SortKey};

/// Sorts keys on the GPU, or on the CPU device if there is none.
#[derive(Parser)]
struct Options {
    /// A .npy file of any shape. Without one, random keys are sorted and checked
    input: Option<PathBuf>,
    /// Write the sorted values here, as a one-dimensional .npy file
    #[arg(short, long, requires = "input")]
    output: Option<PathBuf>,
    /// Take the input's bytes as keys of this type, in this machine's byte order
    #[arg(long, value_name = "TYPE", requires = "input")]
    raw: Option<KeyType>,
}

#[derive(Clone, Copy, ValueEnum)]
enum KeyType {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

/// A file's keys, with the header that describes them unless they are raw.
struct Input<'a> {
    path: &'a Path,
    header: Option<NpyHeader>,
    data: &'a [u8],
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.input {
        Some(path) => sort_file(path, options.raw, options.output.as_deref()),
        None => sort_random_keys(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn sort_random_keys() -> Result<()> {
    let dev = Device::auto()?;
    let len = if dev.is_gpu() { 1 << 26 } else { 1 << 20 };
    let mut keys: Vec<u32> = (0..len).map(|_| fastrand::u32(..)).collect();
    let sorted = sort_and_report(&dev, &keys)?;
    keys.sort_unstable();
    ensure!(sorted == keys, "the result differs from the standard library's");
    println!("the result equals the standard library's");
    Ok(())
}

fn sort_and_report<T: SortKey>(dev: &Device, keys: &[T]) -> Result<Vec<T>> {
    println!("device: {dev}");
    // A first sort compiles the kernels, and on a GPU also fills the pool of scratch memory.
    let warm_up = if dev.is_gpu() { keys.len() } else { keys.len().min(10_000) };
    dev.upload(&keys[..warm_up])?.sort()?;

    let mut buffer = dev.upload(keys)?;
    let seconds = dev.time(|| buffer.sort())?.as_secs_f64();
    println!(
        "sorted {} {} keys in {:.3} ms: {:.1} million keys a second",
        keys.len(),
        std::any::type_name::<T>(),
        seconds * 1e3,
        keys.len() as f64 / seconds.max(1e-9) / 1e6,
    );
    Ok(buffer.to_vec()?)
}

fn sort_file(path: &Path, raw: Option<KeyType>, output: Option<&Path>) -> Result<()> {
    let bytes = fs::read(path).with_context(|| cannot_read(path))?;
    let mut data = &bytes[..];
    let (header, key_type) = match raw {
        Some(key_type) => (None, key_type),
        None => {
            let header = read_header(&mut data).with_context(|| cannot_read(path))?;
            let key_type = key_type(&header.dtype()).with_context(|| cannot_read(path))?;
            (Some(header), key_type)
        }
    };
    let sort = match key_type {
        KeyType::U8 => sort_as::<u8>,
        KeyType::U16 => sort_as::<u16>,
        KeyType::U32 => sort_as::<u32>,
        KeyType::U64 => sort_as::<u64>,
        KeyType::I8 => sort_as::<i8>,
        KeyType::I16 => sort_as::<i16>,
        KeyType::I32 => sort_as::<i32>,
        KeyType::I64 => sort_as::<i64>,
        KeyType::F32 => sort_as::<f32>,
        KeyType::F64 => sort_as::<f64>,
    };
    sort(Input { path, header, data }, output)
}

fn sort_as<T>(input: Input, output: Option<&Path>) -> Result<()>
where
    T: SortKey + bytemuck::Pod + npyz::Deserialize + npyz::AutoSerialize,
{
    let dtype = input.header.as_ref().map_or_else(T::default_dtype, NpyHeader::dtype);
    let keys: Vec<T> = match input.header {
        Some(header) => array_values(header, input.data),
        None => raw_keys(input.data),
    }
    .with_context(|| cannot_read(input.path))?;
    let sorted = sort_and_report(&Device::auto()?, &keys)?;
    let Some(path) = output else { return Ok(()) };
    write_npy(path, dtype, &sorted).with_context(|| format!("cannot write {}", path.display()))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn read_header(data: &mut &[u8]) -> Result<NpyHeader> {
    const MAGIC: &[u8] = b"\x93NUMPY";
    ensure!(!data.is_empty(), "it is empty");
    ensure!(
        data.starts_with(MAGIC) || MAGIC.starts_with(data),
        "it is not a .npy file (to sort its bytes as keys, give their type with --raw)"
    );
    // The parser's time is exponential in the nesting of brackets. A plain array's header has two.
    let brackets = header_text(data)
        .context("it is truncated within its header")?
        .iter()
        .filter(|byte| b"([{".contains(byte));
    ensure!(
        brackets.count() <= 8,
        "its header is damaged or describes records, which cannot be sorted"
    );
    NpyHeader::from_reader(data).context("its header is not valid")
}

/// What follows the magic string, the version and the length, if it is all there.
fn header_text(file: &[u8]) -> Option<&[u8]> {
    match *file.get(6..)? {
        [1, _, a, b, ref rest @ ..] => rest.get(..u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    }
}

fn key_type(dtype: &DType) -> Result<KeyType> {
    let scalar = match dtype {
        DType::Plain(scalar) => Some((scalar.type_char(), scalar.size_field())),
        _ => None,
    };
    Ok(match scalar {
        Some((TypeChar::Uint, 1)) => KeyType::U8,
        Some((TypeChar::Uint, 2)) => KeyType::U16,
        Some((TypeChar::Uint, 4)) => KeyType::U32,
        Some((TypeChar::Uint, 8)) => KeyType::U64,
        Some((TypeChar::Int, 1)) => KeyType::I8,
        Some((TypeChar::Int, 2)) => KeyType::I16,
        Some((TypeChar::Int, 4)) => KeyType::I32,
        Some((TypeChar::Int, 8)) => KeyType::I64,
        Some((TypeChar::Float, 4)) => KeyType::F32,
        Some((TypeChar::Float, 8)) => KeyType::F64,
        _ => bail!(
            "its type is {}, and only integers of 8 to 64 bits, float32 and float64 can be sorted",
            dtype.descr()
        ),
    })
}

/// The values in the order they are stored in, which makes no difference to a sort of them all.
fn array_values<T: npyz::Deserialize>(header: NpyHeader, data: &[u8]) -> Result<Vec<T>> {
    let shape = header.shape();
    let needed =
        shape.iter().fold(size_of::<T>() as u64, |bytes, &extent| bytes.saturating_mul(extent));
    ensure!(needed < u64::MAX, "its header gives the shape {shape:?}, which no file can hold");
    let found = data.len() as u64;
    ensure!(
        found >= needed,
        "it is truncated: the shape {shape:?} needs {needed} bytes of data, and there are {found}"
    );
    if found > needed {
        eprintln!("warning: ignoring {} bytes after the array, as numpy.load does", found - needed);
    }
    Ok(NpyFile::with_header(header, data).into_vec()?)
}

fn raw_keys<T: bytemuck::Pod>(data: &[u8]) -> Result<Vec<T>> {
    let (len, size) = (data.len(), size_of::<T>());
    ensure!(
        len % size == 0,
        "its {len} bytes are not a whole number of {size}-byte keys ({} left over)",
        len % size
    );
    Ok(bytemuck::pod_collect_to_vec(data))
}

/// Writes beside `path` and renames, so that a failure leaves whatever was there.
fn write_npy<T: npyz::Serialize>(path: &Path, dtype: DType, values: &[T]) -> Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(!path.exists() || path.is_file(), "it is not a regular file");
    let permissions =
        fs::metadata(&path).map_or(fs::Permissions::from_mode(0o666), |old| old.permissions());
    let folder = path.parent().context("it is not a file name")?;
    let file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;

    let mut out = BufWriter::new(file.as_file());
    let shape = [values.len() as u64];
    let mut npy =
        npyz::WriteOptions::new().dtype(dtype).shape(&shape).writer(&mut out).begin_nd()?;
    values.iter().try_for_each(|value| npy.push(value))?;
    npy.finish()?;
    out.flush()?;
    drop(out);
    file.persist(&path)?;
    Ok(())
}
