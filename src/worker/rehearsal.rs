//! The browser compiles each function when it is first called, which would add 40 ms to the first job that is opened.
//! So the worker, while it waits for files, goes once through a sample in a session that it then throws away.

use crate::analysis::many::load::LoadUnit;
use crate::analysis::many::property::USUAL_COLUMNS;
use crate::analysis::many::rows::Window;
use crate::read::LOOKAHEAD;
use crate::session::Session;
use crate::session::protocol::Request;
use crate::store::source::Loading;

pub fn rehearse() {
    let (mut session, mut loading) = (Session::new(|_| 0), Loading::new(0, 0, "", "", LOOKAHEAD));
    loading.feed(include_bytes!("../../public/samples/59010.txt"), &mut session.store);
    loading.finish(None, &mut session.store);
    session.settle();
    let (job, width) = (|| "59010".to_owned(), 600);
    let window =
        Window { count: 1, columns: USUAL_COLUMNS.map(String::from).into(), bar_width: width, ..Window::default() };
    for request in [
        Request::Status,
        Request::Overview { job: job() },
        Request::Timeline { job: job(), view: None, width, chosen: None },
        Request::Fields { job: job(), query: Default::default() },
        Request::Rows { list: Default::default(), window },
        Request::Dashboard { filter: String::new(), chart_width: width },
        Request::Load { filter: String::new(), unit: LoadUnit::Jobs, width },
    ] {
        drop(postcard::to_allocvec(&session.answer(request)));
    }
}
