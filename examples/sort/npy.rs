//! Reads and writes NumPy's .npy files, and reads raw keys.

use std::fs;
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use npyz::{DType, NpyHeader, TypeChar, TypeRead, WriterBuilder};

#[derive(Clone, Copy, ValueEnum)]
pub enum KeyType {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

/// What a key needs to be read and written.
pub trait Stored: npyz::Deserialize + npyz::AutoSerialize {}
impl<T: npyz::Deserialize + npyz::AutoSerialize> Stored for T {}

/// Values in row-major order.
pub struct HostArray<T> {
    pub shape: Vec<usize>,
    pub values: Vec<T>,
}

/// A file's keys, with the header that describes them unless they are raw.
pub struct Input {
    pub key_type: KeyType,
    header: Option<NpyHeader>,
    file: Vec<u8>,
    /// Where the keys start in that.
    start: usize,
}

impl Input {
    pub fn new(file: Vec<u8>, raw: Option<KeyType>) -> Result<Self> {
        if let Some(key_type) = raw {
            return Ok(Self { key_type, header: None, file, start: 0 });
        }
        let mut data = &*file;
        let (header, start) = (read_header(&mut data)?, file.len() - data.len());
        Ok(Self { key_type: key_type(&header.dtype())?, header: Some(header), file, start })
    }

    pub fn dtype<T: Stored>(&self) -> DType {
        self.header.as_ref().map_or_else(T::default_dtype, NpyHeader::dtype)
    }

    /// It frees the file's bytes, to leave the sort room for its copy.
    pub fn decode<T: Stored>(self) -> Result<HostArray<T>> {
        let data = &self.file[self.start..];
        let (reader, size) = (T::reader(&self.dtype::<T>())?, size_of::<T>());
        let shape = match &self.header {
            Some(header) => checked_shape(header.shape(), size, data.len())?,
            None => vec![raw_len(size, data.len())?],
        };
        let is_fortran =
            self.header.as_ref().is_some_and(|header| header.order() == npyz::Order::Fortran);
        let value = |i| {
            let place = if is_fortran { fortran_place(&shape, i) } else { i };
            reader.read_one(&data[place * size..])
        };
        let (len, mut values) = (shape.iter().product(), Vec::new());
        values.try_reserve_exact(len)?;
        (0..len).try_for_each(|i| value(i).map(|value| values.push(value)))?;
        Ok(HostArray { shape, values })
    }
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
        Some((TypeChar::Bool, 1)) => KeyType::Bool,
        Some((TypeChar::Uint, 1)) => KeyType::U8,
        Some((TypeChar::Uint, 2)) => KeyType::U16,
        Some((TypeChar::Uint, 4)) => KeyType::U32,
        Some((TypeChar::Uint, 8)) => KeyType::U64,
        Some((TypeChar::Int, 1)) => KeyType::I8,
        Some((TypeChar::Int, 2)) => KeyType::I16,
        Some((TypeChar::Int, 4)) => KeyType::I32,
        Some((TypeChar::Int, 8)) => KeyType::I64,
        Some((TypeChar::Float, 2)) => KeyType::F16,
        Some((TypeChar::Float, 4)) => KeyType::F32,
        Some((TypeChar::Float, 8)) => KeyType::F64,
        _ => bail!(
            "its type is {}, and only bool, integers of 8 to 64 bits and floats of 16 to 64 can be sorted",
            dtype.descr()
        ),
    })
}

/// The header's shape, if `found` bytes hold that many values of `size` bytes.
fn checked_shape(shape: &[u64], size: usize, found: usize) -> Result<Vec<usize>> {
    // As in NumPy, an extent of zero does not excuse the others.
    let room =
        shape.iter().try_fold(size as u64, |bytes, &extent| bytes.checked_mul(extent.max(1)));
    let room = room
        .with_context(|| format!("its header gives the shape {shape:?}, which no file can hold"))?;
    let (needed, found) = (if shape.contains(&0) { 0 } else { room }, found as u64);
    ensure!(
        found >= needed,
        "it is truncated: the shape {shape:?} needs {needed} bytes of data, and there are {found}"
    );
    if found > needed {
        eprintln!("warning: ignoring {} bytes after the array, as numpy.load does", found - needed);
    }
    Ok(shape.iter().map(|&extent| extent as usize).collect())
}

fn raw_len(size: usize, bytes: usize) -> Result<usize> {
    let over = bytes % size;
    ensure!(
        over == 0,
        "its {bytes} bytes are not a whole number of {size}-byte keys ({over} left over)"
    );
    Ok(bytes / size)
}

/// Where Fortran order, in which the first axis varies fastest, keeps row-major element `i`.
fn fortran_place(shape: &[usize], i: usize) -> usize {
    let step = |(place, rest), extent: &usize| (place * extent + rest % extent, rest / extent);
    shape.iter().rev().fold((0, i), step).0
}

/// Writes beside `path` and renames, so that a failure leaves whatever was there.
pub fn write<T: npyz::Serialize>(path: &Path, dtype: DType, array: &HostArray<T>) -> Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(!path.exists() || path.is_file(), "it is not a regular file");
    let permissions =
        fs::metadata(&path).map_or(fs::Permissions::from_mode(0o666), |old| old.permissions());
    let folder = path.parent().context("it is not a file name")?;
    let file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;

    let mut out = BufWriter::new(file.as_file());
    let shape: Vec<u64> = array.shape.iter().map(|&extent| extent as u64).collect();
    let mut npy =
        npyz::WriteOptions::new().dtype(dtype).shape(&shape).writer(&mut out).begin_nd()?;
    array.values.iter().try_for_each(|value| npy.push(value))?;
    npy.finish()?;
    out.flush()?;
    drop(out);
    file.persist(&path)?;
    Ok(())
}
