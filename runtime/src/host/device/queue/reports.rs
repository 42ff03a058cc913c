//! Owns a device's status block, and turns what kernels left there into text.

use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex};

use super::{Role, lock};
use crate::backend::status::{
    BUILT_IN, Binding, Header, LOG_WORDS, MappedDoorbell, PANIC_WORDS, PanicRecord, Status,
};
use crate::backend::{Address, Backend};
use crate::code::Program;
use crate::error::{Error, Panic, Result};
use crate::host::{bytes_of, bytes_of_mut};

const LOG_AT: usize = size_of::<Status>();
const CLEANUP_AT: usize = LOG_AT + LOG_WORDS * size_of::<u64>();
const BYTES: usize = CLEANUP_AT + size_of::<Status>();

/// The status block, its log, and after them a block for cleanups, which shows no panic.
pub struct Reports {
    backend: Arc<dyn Backend>,
    address: Address,
    /// By the numbers with which they sign their reports.
    programs: Mutex<Vec<&'static Program>>,
}

impl Reports {
    pub fn new(backend: Arc<dyn Backend>, doorbell: &MappedDoorbell) -> Result<Self> {
        let address = backend.allocate(BYTES)?.ok_or_else(|| Error::OutOfMemory {
            bytes: BYTES as u128,
            place: backend.name().into(),
        })?;
        let reports = Self { backend, address, programs: Mutex::default() };
        // Should a cleanup panic after all, it rings in the last words of its own block.
        let unheard = reports.at(BYTES - size_of_val(&***doorbell));
        // SAFETY: the block starts with a `Status`.
        unsafe { reports.backend.zero(address, size_of::<Status>())? };
        reports.write(Role::Work, Header { doorbell: doorbell.address(), ..Header::default() })?;
        reports.write(Role::Cleanup, Header { doorbell: unheard, ..Header::default() })?;
        Ok(reports)
    }

    fn at(&self, offset: usize) -> Address {
        self.address + offset as Address
    }

    /// Makes the block with one back end, for the use of another on the same GPU.
    pub fn handed_to(mut self, backend: Arc<dyn Backend>) -> Self {
        self.backend = backend;
        self
    }

    /// What a kernel needs in order to report here.
    pub fn binding(&self, program: &'static Program, role: Role) -> Binding {
        let mut programs = lock(&self.programs);
        let known = programs.iter().position(|&known| std::ptr::eq(known, program));
        let kernel = known.unwrap_or_else(|| {
            programs.push(program);
            programs.len() - 1
        }) as u64;
        Binding { status: self.status(role), kernel, spawns: program.spawns().into() }
    }

    fn status(&self, role: Role) -> Address {
        self.at(if role == Role::Cleanup { CLEANUP_AT } else { 0 })
    }

    /// Waits for the queue, which nobody may add to meanwhile, and empties the block. Gives what
    /// was printed, and the panic if there was one. With `next`, launches are counted afresh
    /// and ring that doorbell.
    pub fn take(&self, next: Option<&MappedDoorbell>) -> Result<(String, Option<Panic>)> {
        // SAFETY: the block starts with a `Status`, which is all integers.
        let Status { header, panic } = unsafe { self.read::<Status>(0, 1)? }.remove(0);
        // SAFETY: this is no more than the log, which is all integers.
        let log = unsafe { self.read(LOG_AT, LOG_WORDS.min(header.log_len as usize))? };
        let (launches, doorbell) =
            next.map_or((header.launches, header.doorbell), |next| (0, next.address()));
        self.write(Role::Work, Header { launches, doorbell, ..Header::default() })?;

        let programs = &lock(&self.programs).clone();
        let mut printed = decode_log(&log, programs);
        if header.lines_dropped > 0 {
            let lines = header.lines_dropped;
            printed +=
                &format!("[{lines} more lines did not fit in the device's 4 MiB of output]\n");
        }
        Ok((printed, (header.claim != 0).then(|| decode_panic(&panic, programs))))
    }

    fn write(&self, role: Role, header: Header) -> Result<()> {
        let header = [header];
        // SAFETY: each block starts with a header, and this one lives during the wait.
        unsafe { self.backend.start_upload(self.status(role), bytes_of(&header))? };
        self.backend.wait()
    }

    /// # Safety
    ///
    /// The range is in the block, and any bits are a valid `T`.
    unsafe fn read<T>(&self, offset: usize, len: usize) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(len);
        let room: &mut [MaybeUninit<T>] = &mut values.spare_capacity_mut()[..len];
        // SAFETY: the caller vouches for the range and the type, and the download fills the room.
        unsafe {
            self.backend.download(bytes_of_mut(room), self.at(offset))?;
            values.set_len(len);
        }
        Ok(values)
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        // SAFETY: this is the whole block, and its device launches nothing more.
        unsafe { self.backend.free(self.address, BYTES) }
    }
}

fn decode_log(mut log: &[u64], programs: &[&Program]) -> String {
    let mut printed = String::new();
    while let [label, len, rest @ ..] = log
        && let Some((words, rest)) = rest.split_at_checked(*len as usize)
    {
        printed += &programs[(label >> 32) as usize].message(*label as u32, words);
        log = rest;
    }
    printed
}

fn decode_panic(record: &PanicRecord, programs: &[&Program]) -> Panic {
    let program = programs[record.kernel as usize];
    let kernel = program.kernel_at(record.site);
    Panic {
        message: match record.message {
            BUILT_IN => record.built_in_message(),
            message => {
                program.message(message, &record.words[..PANIC_WORDS.min(record.len as usize)])
            }
        },
        location: program.location(record.site).unwrap_or(kernel.defined_at),
        kernel: kernel.name,
        block: record.block,
        thread: record.thread,
    }
}
