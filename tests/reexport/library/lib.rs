//! Re-exports Warpsmith in both usual ways.

pub use warpsmith;

pub mod prelude {
    pub use warpsmith::prelude::*;
}

#[warpsmith::device]
#[macro_export]
macro_rules! own_item {
    ($items:ident) => {
        $items[$crate::warpsmith::thread::global_id()]
    };
}
