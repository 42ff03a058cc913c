use warpsmith::prelude::*;

#[derive(DeviceType)]
struct Ticket(u32);

#[device]
fn later(ticket: Ticket) -> impl FnOnce() -> Ticket {
    || ticket
}

fn main() {}
