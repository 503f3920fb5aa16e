//! Prints the JSON export of the files named, as the page would: `cargo run --example export -- FILE...`

use jobscope::export::{ListFormat, part};
use jobscope::read::LOOKAHEAD;
use jobscope::read::unpack::unpack;
use jobscope::session::Session;
use jobscope::session::intake::Intake;
use std::cell::RefCell;
use std::io::{self, Write};

fn main() -> io::Result<()> {
    let session = RefCell::new(Session::new(|_| 0));
    for (path, number) in std::env::args().skip(1).zip(0..) {
        let bytes = std::fs::read(&path)?;
        let mut intake = Intake::new(&session, number, &path, LOOKAHEAD, async || false);
        pollster::block_on(unpack(&bytes, bytes.len() as u64, &path, &mut intake));
    }
    let mut session = session.into_inner();
    session.settle();
    let order: Vec<u32> = (0..session.store.jobs.len() as u32).collect();
    let mut next = Some(0);
    while let Some(from) = next {
        let part = part(&session.store, &order, ListFormat::Json, from);
        io::stdout().write_all(part.text.as_bytes())?;
        next = part.next;
    }
    Ok(())
}
