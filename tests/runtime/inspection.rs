//! Reading what a kernel becomes, with no GPU.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use warpsmith::prelude::*;

use crate::support::{assert_error, in_process, increment, launch_on_cpu};

/// The dump's file with this ending.
fn dumped(folder: impl AsRef<Path>, ending: &str) -> Option<String> {
    let mut paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let path = paths.find(|path| path.to_str().unwrap().ends_with(ending))?;
    Some(String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned())
}

#[test]
fn a_target_that_is_no_architecture_is_an_error() {
    let mut x = Device::cpu().unwrap().zeros(1).unwrap();
    for target in ["", "90", "sm_", "compute_90", "sm_90 -G"] {
        assert_error(
            increment(&mut x).inspect(target),
            &[&format!("`{target}`"), "such as `sm_90`"],
        );
    }
}

#[test]
fn without_nvrtc_the_dump_has_the_source_and_the_reason() {
    let folder = TempDir::new().unwrap();
    let variables = [
        ("WARPSMITH_DUMP", folder.path().to_str().unwrap()),
        ("WARPSMITH_NVRTC", "/no/such/folder"),
        ("WARPSMITH_CHECK_TARGETS", ""),
    ];
    if in_process(&variables, || launch_on_cpu().unwrap()).is_some() {
        assert!(dumped(&folder, ".cu").unwrap().contains("void increment_kernel("));
        assert!(dumped(&folder, ".sm_90.txt").unwrap().contains("set WARPSMITH_NVRTC"));
    }
}

#[test]
fn a_dump_that_cannot_be_written_is_an_error() {
    in_process(&[("WARPSMITH_DUMP", "/proc/kernels")], || {
        assert_error(launch_on_cpu(), &["/proc/kernels", "set WARPSMITH_DUMP"]);
    });
}

mod with_nvrtc {
    use warpsmith::Result;

    use super::*;
    use crate::support::{POKE_LINE, device, is_child, poke};

    /// Has more live values than the 32 registers that its options leave it.
    #[kernel(threads = 1024, min_blocks = 2)]
    fn greedy(x: &mut [u32]) {
        let tile = shared::array::<u32, 1024>();
        let held = mem::load::<u32, 64>(x, 64 * thread::global_id());
        tile[thread::rank() as usize] = held[0];
        block::sync();
        x[0] = tile[1];
        block::sync();
        mem::store(x, 64 * thread::global_id(), held);
    }

    #[derive(DeviceType)]
    struct Powers(u32);

    #[device]
    impl Iterator for Powers {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            self.0 = self.0.checked_mul(3)?;
            Some(self.0)
        }
    }

    #[device]
    fn doubled(items: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u32> {
        items.into_iter().flat_map(|x| [x, !x])
    }

    #[device]
    fn scaled(items: &[u32; 4], by: &u32) -> impl Iterator<Item = u32> {
        (0..4).map(|i| items[i] ^ *by)
    }

    /// Its `for`s step through an iterator, and its other consumers drain one.
    #[kernel]
    fn small_arrays<const CASE: u32>(x: &mut [u32]) {
        let (a, k) = ([x[1], x[2], x[3], x[4]], x[5]);
        let mut mix = |item: u32| x[0] = x[0].rotate_left(1) ^ item;
        match CASE {
            0 => doubled(a).for_each(mix),
            1 => {
                for item in doubled(a) {
                    mix(item)
                }
            }
            2 => {
                for item in a.iter().flat_map(|&x| [x, k]) {
                    mix(item)
                }
            }
            3 => {
                for item in [a, a].iter().flatten() {
                    mix(*item)
                }
            }
            4 => {
                for item in a.iter().scan(k, |all, x| {
                    *all ^= x;
                    Some(*all)
                }) {
                    mix(item)
                }
            }
            5 => mix(a.iter().try_fold(k, |all, x| all.checked_add(*x)).unwrap_or(0)),
            6 => {
                let mut items = a.iter().peekable();
                while let Some(item) = items.next() {
                    mix(item ^ items.peek().map_or(0, |next| **next));
                }
            }
            7 => {
                for (p, q) in std::iter::zip(Powers(k), &a) {
                    mix(p ^ q)
                }
            }
            8 => {
                for item in std::iter::once(k).chain(scaled(&a, &k)) {
                    mix(item)
                }
            }
            9 => {
                for item in a.into_iter().cycle().take(k as usize) {
                    mix(item)
                }
            }
            10 => std::iter::zip(Powers(k), &a).for_each(|(p, q)| mix(p ^ q)),
            11 => a.iter().filter(|item| **item > k).for_each(|item| mix(*item)),
            _ => {
                for item in std::iter::successors(Some(a), |&[p, q, r, s]| {
                    (p != 0).then_some([q, r, s, p / 2])
                }) {
                    mix(item[0])
                }
            }
        }
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn a_call_that_always_panics_is_kept() -> Result<()> {
        #[device]
        #[inline(never)]
        fn give_up() -> u32 {
            panic!("no such case")
        }

        #[kernel]
        fn guarded(x: u32) {
            if x > 3 {
                give_up();
            }
        }
        assert!(guarded(0).inspect("sm_90")?.ptx.contains("give_up"));

        #[device]
        fn diverge() -> ! {
            panic!("no such case")
        }

        #[device]
        fn up_to(x: u32) -> impl Iterator<Item = u32> {
            if x > 3 { diverge() } else { (0..x).map(|i| i + 1) }
        }

        #[kernel]
        fn opaque(x: u32) {
            up_to(x).next();
        }
        assert!(opaque(0).inspect("sm_90")?.ptx.contains("claim_panic"));
        Ok(())
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn iterators_leave_small_arrays_in_registers() -> Result<()> {
        let mut x = Device::cpu()?.zeros(1)?;
        macro_rules! local_bytes {
            ($($case:literal)*) => { [$({
                let launch = small_arrays::<$case>(&mut x);
                launch.inspect("sm_90")?.local_bytes
            }),*] };
        }
        assert_eq!(local_bytes!(0 1 2 3 4 5 6 7 8 9 10 11 12), [0; 13]);
        Ok(())
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn the_figures_follow_the_kernel() -> Result<()> {
        let mut x = Device::cpu()?.zeros(1)?;
        for target in ["sm_75", "sm_90", "sm_120"] {
            let plain = increment(&mut x).inspect(target)?;
            assert!((4..=32).contains(&plain.registers), "{plain}");
            assert_eq!((plain.spill_store_bytes, plain.shared_bytes, plain.local_bytes), (0, 0, 0));
            assert!((16..256).contains(&plain.constant_bytes), "{plain}");
            assert!(plain.ptx.contains(&format!(".target {target}")) && !plain.ptx.contains('\0'));
            assert!(plain.ptx.contains(&format!(".entry {}(", plain.symbol)));
            assert_eq!(plain.cuda_source, increment(&mut x).cuda_source()?);
        }
        let greedy = greedy(&mut x).inspect("sm_90")?;
        assert_eq!((greedy.registers, greedy.shared_bytes), (32, 4096), "{greedy}");
        let spills = [greedy.spill_store_bytes, greedy.spill_load_bytes, greedy.local_bytes];
        assert!(spills.iter().all(|&bytes| bytes >= 4 * 32), "{greedy}");
        assert_error(increment(&mut x).inspect("sm_11"), &["cannot compile for sm_11"]);
        Ok(())
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn the_machine_code_names_rust_lines() -> Result<()> {
        let sass = poke(&mut Device::cpu()?.zeros(1)?, 0).inspect("sm_90")?.sass()?;
        assert!(sass.contains("STG") && sass.contains(&format!("support.rs\", line {POKE_LINE}")));
        Ok(())
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn a_disassembler_that_fails_is_an_error_with_its_fix() {
        let fails = || {
            let mut x = Device::cpu().unwrap().zeros(1).unwrap();
            let inspection = increment(&mut x).inspect("sm_90").unwrap();
            assert_error(inspection.sass(), &["bin/nvdisasm failed", "`nvidia-cuda-nvdisasm`"]);
        };
        if is_child() {
            return fails();
        }
        // A toolkit with the real NVRTC, whose path the doctor gives in brackets.
        let nvrtc = warpsmith::doctor().pieces.into_iter().find(|piece| piece.name == "NVRTC");
        let nvrtc = nvrtc.unwrap().state.unwrap();
        let libraries = Path::new(nvrtc.split_once('(').unwrap().1).parent().unwrap();
        let toolkit = TempDir::new().unwrap();
        std::os::unix::fs::symlink(libraries, toolkit.path().join("lib")).unwrap();
        fs::create_dir_all(toolkit.path().join("bin/nvdisasm")).unwrap();
        in_process(&[("WARPSMITH_NVRTC", toolkit.path().to_str().unwrap())], fails);
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn the_variable_dumps_all_of_it_even_from_the_cache() {
        let (folder, dev) = (TempDir::new().unwrap(), device());
        let inspection = increment(&mut dev.zeros(1).unwrap()).inspect(&dev.limits().target());
        let launch = || increment(&mut dev.zeros(1).unwrap()).launch(&dev, 1).unwrap();
        let dump = folder.path().join("new/folder");
        if in_process(&[("WARPSMITH_DUMP", dump.to_str().unwrap())], launch).is_some() {
            let inspection = inspection.unwrap();
            assert_eq!(dumped(&dump, ".txt"), Some(format!("{inspection}\n")));
            assert!(dumped(&dump, ".sass").unwrap().contains("EXIT"));
            assert!(dumped(&dump, ".cubin").unwrap().starts_with("\x7fELF"));
            assert_eq!(dumped(&dump, ".ptx"), Some(inspection.ptx));
            assert_eq!(dumped(&dump, ".cu"), Some(inspection.cuda_source));
        }
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtcs_refusal_is_one_line_with_the_rust_line() -> Result<()> {
        const LINE: u32 = line!() + 4;
        #[kernel]
        fn nonsense(x: &mut [u32]) {
            // SAFETY: the instruction does not compile.
            x[0] = unsafe { ptx!("frobnicate.u32 {out};", else 0u32) };
        }
        let error = nonsense(&mut Device::cpu()?.zeros(1)?).inspect("sm_90").unwrap_err();
        assert_eq!(error.to_string().lines().count(), 1);
        let place = format!("inspection.rs:{LINE}:");
        assert_error::<()>(Err(error), &["NVRTC", "kernel `nonsense`", &place, "frobnicate"]);
        Ok(())
    }
}
