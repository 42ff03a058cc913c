//! The cases of the library's own tests, and the example, under a real `mpirun` on this machine.

#[path = "../../../tests/group/cases.rs"]
mod cases;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../../../tests/runtime/outcomes.rs"]
mod outcomes;

use std::path::Path;
use std::process::{Command, Output};
use std::{env, thread};

use warpsmith::mpi::topology::{Color, SimpleCommunicator};
use warpsmith::mpi::traits::Communicator;
use warpsmith::prelude::*;
use warpsmith::{Result, doctor, mpi};

use crate::outcomes::assert_error;

const RANK: &str = "OMPI_COMM_WORLD_RANK";

/// `prefix` is shell code for each rank. NCCL lets ranks share a GPU only if it takes them for different machines.
fn mpirun(size: usize, prefix: &str, program: &Path, arguments: &[&str]) -> Output {
    Command::new("mpirun")
        .args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "600"])
        .args([
            "--mca",
            "btl",
            "self,tcp",
            "--mca",
            "btl_tcp_if_include",
            "lo",
            "-n",
            &size.to_string(),
        ])
        .args(["sh", "-c", &format!(r#"{prefix} NCCL_HOSTID=${RANK} exec "$@""#), "sh"])
        .arg(program)
        .args(arguments)
        .envs([("NCCL_SOCKET_IFNAME", "lo"), ("NCCL_IB_DISABLE", "1")])
        .output()
        .expect("Open MPI's `mpirun` is needed")
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &*output.stderr].concat()).into_owned()
}

/// Runs the calling test again on so many ranks, where `body` runs and this gives `None`.
fn on_ranks(size: usize, prefix: &str, body: impl FnOnce() -> Result<()>) -> Option<Output> {
    if env::var_os(RANK).is_some() {
        body().unwrap();
        return None;
    }
    let thread = thread::current();
    Some(mpirun(
        size,
        prefix,
        &env::current_exe().unwrap(),
        &[thread.name().unwrap(), "--exact", "--nocapture"],
    ))
}

#[track_caller]
fn passes_on(size: usize, prefix: &str, body: impl FnOnce() -> Result<()>) {
    if let Some(output) = on_ranks(size, prefix, body) {
        assert!(
            output.status.success() && printed(&output).matches("1 passed").count() == size,
            "{}",
            printed(&output)
        );
    }
}

macro_rules! all_cases {
    ($($name:ident: $size:literal,)*) => {$(
        #[test]
        fn $name() {
            passes_on($size, "", || cases::all(Group::from_mpi));
        }
    )*};
}
all_cases!(one_rank: 1, two_ranks: 2, three_ranks: 3, five_ranks: 5,);

#[test]
fn a_rank_without_a_device_is_named_on_all() {
    passes_on(3, &format!("[ ${RANK} = 1 ] && export WARPSMITH_DEVICE=abacus;"), || {
        assert_error(Group::from_mpi(), &["rank 1 failed", "abacus"]);
        Ok(())
    });
}

#[test]
fn a_program_can_start_mpi_itself_and_divide_its_ranks() {
    passes_on(3, "", || {
        let (_universe, world) = (mpi::initialize().unwrap(), SimpleCommunicator::world());
        let half = world.split_by_color(Color::with_value(world.rank() % 2)).unwrap();
        let group = Group::from_communicator(&Device::cpu()?, &half)?;
        let gather =
            |group: &Group| group.all_gather(&group.device().upload(&[world.rank()])?)?.to_vec();
        assert_eq!(gather(&group)?, [&[0, 2][..], &[1]][world.rank() as usize % 2]);
        if group.size() == 2 {
            let data = group.device().upload(&[0])?;
            let elsewhere =
                thread::scope(|scope| scope.spawn(|| group.all_gather(&data)).join().unwrap());
            assert_error(elsewhere, &["only the thread that made"]);
        }
        Ok(())
    });
}

#[test]
fn a_rank_that_exits_with_an_error_ends_the_job() {
    let output = on_ranks(2, "", || {
        let group = Group::from_mpi()?;
        if group.rank() == 1 {
            std::process::exit(3);
        }
        group.sort(&mut group.device().zeros::<u32>(1)?)
    });
    assert!(output.as_ref().is_none_or(|output| output.status.code() == Some(3)), "{output:?}");
}

#[test]
fn the_example_sorts() {
    let output =
        mpirun(3, "", &env::current_exe().unwrap().with_file_name("../sort-across-ranks"), &[]);
    assert!(
        output.status.success() && printed(&output).contains("keys on 3 ranks"),
        "{}",
        printed(&output)
    );
}

#[test]
fn the_doctor_names_the_library() {
    let diagnosis = doctor().to_string();
    assert!(diagnosis.contains("Open MPI v"), "{diagnosis}");
}
