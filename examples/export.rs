//! Prints the JSON export of the files named, as the page would: `cargo run --example export -- FILE...`

use jobscope::export::ListFormat;
use jobscope::session::Session;
use jobscope::session::list::ListView;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let session = Session::new(|_| 0);
    for (number, path) in (0..).zip(std::env::args().skip(1)) {
        pollster::block_on(session.add_file(number, &path, &std::fs::read(&path)?));
    }
    session.commit();
    print!("{}", session.export(&ListView::default(), ListFormat::Json)?);
    Ok(())
}
