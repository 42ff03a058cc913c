//! Shows, when the process exits, what devices that are never dropped have not reported.

use std::sync::{Arc, Mutex, Once, OnceLock, Weak};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::failure::Origin;
use super::{Queue, lock, show};

/// How long an exit waits for unfinished kernels, which may never end.
const PATIENCE: Duration = Duration::from_secs(2);

static QUEUES: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());
static PANICS: Mutex<Vec<Weak<Origin>>> = Mutex::new(Vec::new());
/// A forked child inherits the handler, but neither the threads nor the GPU.
static PROCESS: OnceLock<u32> = OnceLock::new();

pub fn watch_queue(queue: &Arc<Queue>, is_gpu: bool) {
    // Handlers run last first, and one must run before that which the driver added as it started.
    static HANDLERS: [Once; 2] = [const { Once::new() }; 2];
    HANDLERS[usize::from(is_gpu)].call_once(|| {
        PROCESS.get_or_init(process::id);
        // SAFETY: the handler takes nothing, and does not unwind.
        unsafe { libc::atexit(at_exit) };
    });
    add(&QUEUES, queue);
}

pub fn watch_panic(origin: &Arc<Origin>) {
    add(&PANICS, origin);
}

fn add<T>(list: &Mutex<Vec<Weak<T>>>, item: &Arc<T>) {
    let mut list = lock(list);
    if list.len() == list.capacity() {
        list.retain(|known| known.strong_count() > 0);
        let len = list.len();
        list.reserve(len);
    }
    list.push(Arc::downgrade(item));
}

fn take<T>(list: &Mutex<Vec<Weak<T>>>) -> Vec<Arc<T>> {
    lock(list).drain(..).filter_map(|item| item.upgrade()).collect()
}

extern "C" fn at_exit() {
    if PROCESS.get() == Some(&process::id()) {
        let deadline = Instant::now() + PATIENCE;
        let queues = take(&QUEUES);
        queues.iter().for_each(|queue| queue.finish_by(deadline));
        take(&PANICS).iter().for_each(|origin| origin.show_if_unreported());
        // If this were the last handle, dropping it would wait without a limit.
        std::mem::forget(queues);
    }
}

impl Queue {
    fn finish_by(&self, deadline: Instant) {
        // Another thread may be in a launch that never ends.
        let Ok(mut state) = self.state.try_lock() else { return };
        if state.position > state.epoch.confirmed() {
            let Ok(end) = self.backend.mark() else { return };
            while end.is_passed() != Ok(true) {
                if Instant::now() > deadline || end.is_passed().is_err() {
                    return;
                }
                thread::sleep(Duration::from_millis(1));
            }
        }
        let _ = self.settle(&mut state);
        show(&std::mem::take(&mut state.printed));
        self.show_replays_panic();
    }
}
