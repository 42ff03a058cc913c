use warpsmith::prelude::*;

#[derive(DeviceType)]
struct Ticket(u32);

impl Clone for Ticket {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[kernel]
fn k(out: &mut [u32]) {
    let ticket = &Ticket(1);
    out[0] = ticket.clone().0;
}

fn main() {}
