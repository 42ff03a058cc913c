//! Prints what this machine has of what Warpsmith needs, and the fix for each problem.

use std::process::ExitCode;

fn main() -> ExitCode {
    let diagnosis = warpsmith::doctor();
    print!("{diagnosis}");
    if diagnosis.is_healthy() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
