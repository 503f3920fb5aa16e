//! Says which job each chain of records belongs to.
//!
//! Logs, sstat and JobIDRaw know an array task or a component by a number of its own, which is looked up here.

use super::journal::Chain;
use super::log_name::{base_name, id_in_name};
use super::source::Source;
use crate::read::record::Format;
use crate::slurm::id::{JobId, Part};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// Which chain of which source, and the id that it belongs to.
#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub id: JobId,
    pub source: u32,
    pub chain: u32,
}

/// In order of id, and then as they stand in the sources.
pub fn link_chains(sources: &[Source]) -> Vec<Link> {
    let lookup = Lookup::new(sources);
    let mut links = Vec::with_capacity(sources.iter().map(|source| source.journal.chains.len()).sum());
    for (source, source_index) in sources.iter().zip(0..) {
        let named_tasks = lookup.tasks_by_name(source);
        let recorded_array = recorded_array(source);
        for (chain, chain_index) in source.journal.chains.iter().zip(0..) {
            let mut id = chain.id;
            if chain.is_by_own_number {
                match lookup.by_own_number[&chain.id.number].or(named_tasks.get(&chain.id).copied()) {
                    Some(known) => id = known,
                    None if recorded_array.is_some_and(|array| is_sibling_sample(chain, array)) => continue,
                    None => {}
                }
            }
            links.push(Link { id, source: source_index, chain: chain_index });
        }
    }
    links.sort_by_key(|link| link.id);
    links
}

/// The job numbers that have gained or lost records, in order. `new_places` says where each old source now stands.
pub fn changed_numbers(old: &[Link], new: &[Link], new_places: &[Option<u32>]) -> Vec<u32> {
    let has_same_number = |a: &Link, b: &Link| a.id.number == b.id.number;
    let moved = |link: &Link| Some(Link { source: new_places[link.source as usize]?, ..*link });
    let mut old = old.chunk_by(has_same_number).peekable();
    let mut changed = Vec::new();
    for links in new.chunk_by(has_same_number) {
        let number = links[0].id.number;
        while let Some(gone) = old.next_if(|old| old[0].id.number < number) {
            changed.push(gone[0].id.number);
        }
        let before = old.next_if(|old| old[0].id.number == number).unwrap_or_default();
        if !before.iter().map(moved).eq(links.iter().copied().map(Some)) {
            changed.push(number);
        }
    }
    changed.extend(old.map(|gone| gone[0].id.number));
    changed
}

struct Lookup {
    /// Each number that may be a task's own, and the job that some record shows it to be.
    by_own_number: HashMap<u32, Option<JobId>>,
    /// The tasks that both a log's name and a record give.
    named_tasks: HashSet<JobId>,
}

impl Lookup {
    fn new(sources: &[Source]) -> Self {
        let chains = || sources.iter().flat_map(|source| &source.journal.chains);
        let numbers = chains().filter(|chain| chain.is_by_own_number).map(|chain| (chain.id.number, None));
        let mut lookup = Self { by_own_number: numbers.collect(), named_tasks: HashSet::default() };
        if lookup.by_own_number.is_empty() {
            return lookup;
        }
        let in_names: HashSet<JobId> = sources.iter().flat_map(named_tasks).map(|named| named.task).collect();
        for chain in chains() {
            let is_first = matches!(chain.id.part, Part::Whole | Part::Component(0));
            let own_number = if is_first { chain.id.number } else { chain.own_number };
            if let Some(job) = lookup.by_own_number.get_mut(&own_number) {
                if !chain.is_by_own_number {
                    *job = Some(chain.id);
                } else if !chain.formats.is_only(Format::Sstat) && !chain.formats.is_only(Format::Log) {
                    // A row with only a JobIDRaw is a job, unless another shows which task it is.
                    job.get_or_insert(chain.id);
                }
            }
            if in_names.contains(&chain.id) {
                lookup.named_tasks.insert(chain.id);
            }
        }
        lookup
    }

    /// Any two numbers in a name look like a task, so it takes Slurm's own name or a record of that task.
    fn tasks_by_name(&self, source: &Source) -> HashMap<JobId, JobId> {
        let is_sure = |named: &NamedTask| named.has_slurm_s_name || self.named_tasks.contains(&named.task);
        named_tasks(source).filter(is_sure).map(|named| (named.in_messages, named.task)).collect()
    }
}

/// A log such as `slurm-500_5.out`, whose messages are about one job.
struct NamedTask {
    task: JobId,
    in_messages: JobId,
    has_slurm_s_name: bool,
}

fn named_tasks(source: &Source) -> impl Iterator<Item = NamedTask> {
    source.logs.iter().filter_map(|log| {
        let in_messages = match &source.journal.chains[..] {
            _ if log.name.is_some() => log.job?,
            [only] => only.id,
            _ => return None,
        };
        let path = source.path_of(log);
        let task = id_in_name(path).filter(|id| id.part != Part::Whole)?;
        Some(NamedTask { task, in_messages, has_slurm_s_name: base_name(path).starts_with("slurm-") })
    })
}

/// The number of the array, if this is a recording of a task whose own number it gives.
fn recorded_array(source: &Source) -> Option<u32> {
    if !source.journal.formats.contains(Format::Sstat) {
        return None;
    }
    let tasks =
        source.journal.chains.iter().filter(|chain| matches!(chain.id.part, Part::Task(_)) && chain.own_number > 0);
    tasks.map(|chain| chain.id.number).min()
}

/// Asked for `500_4`, sstat prints every running task of the array, each by its own number. Nothing says which tasks
/// the others are. No task's number is below its array's.
fn is_sibling_sample(chain: &Chain, array: u32) -> bool {
    chain.formats.is_only(Format::Sstat) && chain.id.number >= array
}
