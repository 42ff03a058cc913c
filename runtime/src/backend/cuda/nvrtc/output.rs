//! Reads what NVRTC makes.

use std::env;
use std::ffi::c_int;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

/// What NVRTC makes of a program. After a refusal, only some of it is there.
pub struct MachineCode {
    pub cubin: Vec<u8>,
    pub(super) ptx: Vec<u8>,
    log: Vec<u8>,
}

impl From<[Vec<u8>; 3]> for MachineCode {
    fn from([cubin, ptx, log]: [Vec<u8>; 3]) -> Self {
        Self { cubin, ptx, log }
    }
}

impl MachineCode {
    pub fn ptx(&self) -> String {
        text(&self.ptx)
    }

    pub fn log(&self) -> String {
        text(&self.log)
    }

    /// Each number that comes before `unit` in the assembler's log.
    pub fn numbers_before(&self, unit: &str) -> Vec<usize> {
        let log = self.log();
        let number_before = |(at, _)| log[..at].rsplit(' ').next()?.parse().ok();
        log.match_indices(unit).filter_map(number_before).collect()
    }

    /// The size of the constant banks but the first, which holds the arguments. The log has it
    /// only for old targets, so this reads the CUBIN's table of ELF sections.
    pub fn constant_bytes(&self) -> Option<usize> {
        let cubin = ElfFile64::<LittleEndian>::parse(&*self.cubin).ok()?;
        let is_counted = |name: &str| {
            name.strip_prefix(".nv.constant").is_some_and(|bank| !bank.starts_with('0'))
        };
        let banks = cubin.sections().filter(|section| section.name().is_ok_and(is_counted));
        Some(banks.map(|bank| bank.size() as usize).sum())
    }

    /// The Rust file and line of the PTX that the assembler refused.
    pub fn refused_rust_line(&self) -> Option<(String, u32)> {
        let (log, ptx) = (self.log(), self.ptx());
        let refused = log.split_once("ptx input, line ")?.1.split(';').next()?.parse().ok()?;
        let rust_file = |number: &str| {
            let files = ptx.lines().filter_map(|line| line.trim().strip_prefix(".file"));
            let path =
                files.filter_map(|file| file.trim().split_once(' ')).find(|f| f.0 == number)?.1;
            Some(path.trim_matches('"')).filter(|path| path.ends_with(".rs"))
        };
        let place = |line: &str| {
            let mut words = line.trim().strip_prefix(".loc\t")?.split(' ');
            Some((rust_file(words.next()?)?, words.next()?.parse().ok()?))
        };
        let (file, line) = ptx.lines().take(refused).filter_map(place).last()?;
        // NVRTC has made the path absolute.
        let relative =
            env::current_dir().ok().and_then(|here| Path::new(file).strip_prefix(here).ok());
        Some((relative.map_or(file.into(), |path| path.display().to_string()), line))
    }
}

/// The PTX with the version that an older driver reads. That refuses it only if it uses something newer.
pub fn for_driver(ptx: &str, (major, minor): (c_int, c_int)) -> String {
    // CUDA 12.6 brought no new version.
    let minor = minor - c_int::from(major == 12 && minor >= 6);
    let own = ptx.lines().find(|line| line.starts_with(".version ")).unwrap_or_default();
    ptx.replacen(own, &format!(".version {}.{minor}", major - 4), 1)
}

/// The major version of the optimiser that the PTX's header names.
pub fn nvvm_version(ptx: &[u8]) -> Option<u32> {
    text(ptx).split_once("\n// Based on NVVM ")?.1.split('.').next()?.parse().ok()
}

fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\0').to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_driver_gets_the_version_of_its_own_release() {
        let ptx = |version: &str| format!("//\n.version {version}\n.target sm_90\n\0");
        for (driver, version) in [((12, 4), "8.4"), ((12, 8), "8.7"), ((13, 0), "9.0")] {
            assert_eq!(super::for_driver(&ptx("9.3"), driver), ptx(version));
        }
    }
}
