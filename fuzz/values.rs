//! Any text as each of Slurm's values.

#![no_main]

use jobscope::slurm::field::Field;
use jobscope::slurm::pool::Pool;
use jobscope::slurm::value::Value;
use jobscope::slurm::{date, hosts, id, tres};
use std::hint::black_box;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut pool = Pool::default();
    let fields =
        [Field::JobId, Field::Start, Field::RunTime, Field::ReqMem, Field::NumCpus, Field::State, Field::ExitCode];
    for kind in fields.map(Field::kind) {
        let value = Value::pack(text, kind, &mut pool);
        assert_eq!(value.raw(&pool), text);
        black_box((kind.accepts(text), value.stamp(&pool), value.millis(&pool), value.count(&pool)));
    }
    let (list, host) = text.split_once(' ').unwrap_or((text, "a1"));
    black_box((hosts::contains(list, host), hosts::ranges(list, hosts::MAX_HOSTS), date::parse(text)));
    black_box((id::task_ranges(text), id::step_name(text), id::Owner::parse(text), tres::gres_gpus(text)));
    black_box((tres::Resources::parse(text), tres::Used::parse(text), jobscope::view::format::readable_tres(text, 1)));
});
