//! The folders of a path that could be a person's or a project's.
//!
//! These are guesses. Each is hidden where it stands, and changes no other text.

use super::scan::{count_work, is_in_name, is_number, name_after, span_in};
use super::spelling::is_accent;
use crate::slurm::field::Who;
use rustc_hash::FxHashMap as HashMap;
use std::sync::LazyLock;

/// A root lies no deeper than this: `/net/storage/vol1/export/home`.
const MAX_ROOT_DEPTH: usize = 4;
/// No owner's folder lies deeper than this.
const MAX_DEPTH: usize = 16;
/// Under a home root come at most a project and a person: `/users/PAS1234/ada`.
const OWNERS_UNDER_HOME: usize = 2;
/// Other roots may have a department or a file system above those: `/scratch/geo_root/geo1/ada`.
const OWNERS_UNDER_SHARED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Holds a folder for each person: `/home`.
    Home,
    /// Holds those of people or projects: `/scratch`, `/projects`, `/lustre`.
    Shared,
    /// The same at the top of a path, and an ordinary folder further down: `/data/ada`, but `~/run/data`.
    SharedAtTop,
    /// Sorts what is under a root, and is no one's: `/scratch/global/ada`.
    Passage,
    /// Installed software, whose `work` and `user` folders are its own: `/opt/conda/conda-bld/torch/work`.
    System,
    /// Named for what is in it, so that the owners' folders have ended: `/scratch/datasets`.
    Ordinary,
}

const ROLES: [(Role, &str); 6] = [
    (Role::Home, "u user users people members personal staff students faculty"),
    (
        Role::Shared,
        "work works workspace workspaces workdir nobackup ptmp proj projs project projects projappl projectnb \
         projectdirs group groups grp lab labs holylabs pi cfs cdirs lustre lus gpfs gpfswork gpfsstore beegfs ceph \
         cephfs nfs panfs vast weka mmfs fsx blue orange oak depot xdisk flash eagle grand campaign gws dss slate",
    ),
    (
        Role::SharedAtTop,
        "data storage store archive research space share shares pool fs mnt net export cluster hpc ocean nas g",
    ),
    (Role::Passage, "global local shared common public private tmp temp ws vol volume disk ssd cont active general"),
    (Role::System, "usr opt lib etc proc sys dev bin sbin var run cvmfs sw apps software spack easybuild nix"),
    (
        Role::Ordinary,
        "dataset datasets db databases ref reference references model models checkpoint checkpoints ckpt weights \
         runs job jobs slurm log logs out output outputs result results input inputs src code script scripts build \
         test tests exp experiment experiments analysis train training config configs cache env envs venv venvs \
         conda miniconda anaconda miniforge mambaforge mamba micromamba python r site-packages containers images \
         modules modulefiles tools repos git notebooks examples docs documents downloads desktop thesis sim \
         simulations pipeline workflow wandb",
    ),
];
/// These tell a file from a folder such as `ada.king`.
const EXTENSIONS: &str = "out err log txt sh sbatch slurm job py r m jl c cpp f90 so exe json yaml yml toml cfg conf \
                          csv tsv dat in inp gz tar zip h5 hdf5 nc npy npz pt pth ckpt pkl bin sif img bam fa fasta \
                          fastq vcf pdb png pdf md ipynb lock db";

pub struct Guess<'a> {
    /// A slice of the text.
    pub folder: &'a str,
    /// Whether it is the first under a home root, and so most likely a login.
    pub is_home: bool,
    /// The whole path that it is in.
    pub path: &'a str,
}

/// The role of a folder, whatever number it has: `home2`, `miniconda3`, `job_123`.
fn role(folder: &str) -> Option<Role> {
    static BY_NAME: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
        ROLES.iter().flat_map(|(role, names)| names.split_whitespace().map(|name| (name, *role))).collect()
    });
    let folder = folder.to_ascii_lowercase();
    let stem = folder.trim_end_matches(|c: char| !c.is_alphabetic());
    let digits = folder.bytes().filter(u8::is_ascii_digit).count();
    match BY_NAME.get(stem) {
        // `u6048213`, `r0123456`, `user17` and `project_2001` are owners, where `u2` and `work1` are roots.
        Some(Role::Ordinary) if stem.len() == 1 && digits > 2 => None,
        Some(Role::Home) if digits > 1 || (digits > 0 && stem == "user") => None,
        Some(Role::Shared | Role::SharedAtTop | Role::System) if digits > 2 => None,
        Some(Role::Shared) if digits > 0 && ["lab", "group", "grp", "proj", "pi"].contains(&stem) => None,
        Some(role) => Some(*role),
        // Sites make up their own: `ihome`, `home-nfs`, `holyscratch01`, `pscratch`, `proj-shared`.
        None if stem.ends_with("home") || stem.ends_with("homes") || stem.starts_with("home") && !is_name(stem) => {
            Some(Role::Home)
        }
        None if stem.starts_with("scratch") || (stem.ends_with("scratch") && !stem.contains(['_', '-'])) => {
            Some(Role::Shared)
        }
        None if stem.ends_with("-shared") => Some(Role::Passage),
        None => None,
    }
}

/// `homer` is someone, and `home-nfs` and `homedirs` are not.
fn is_name(stem: &str) -> bool {
    stem.chars().all(char::is_alphabetic) && !stem.starts_with("homedir")
}

/// Whether a word in lower case is the name of a root, such as `scratch`.
pub fn is_root(word: &str) -> bool {
    word.chars().all(char::is_alphabetic) && holds_owners(word) && word != "staff"
}

/// `who_is` tells what a folder is already known to be.
pub fn guess<'a>(text: &'a str, who_is: impl Fn(&str) -> Option<Who>) -> Vec<Guess<'a>> {
    let mut guesses = Vec::new();
    if !text.contains(['/', '\\', '~']) {
        return guesses;
    }
    count_work(text.len());
    let is_in_path = |c: char| is_in_name(c) || is_accent(c) || "/\\~$%{}@+".contains(c);
    for path in text.split(|c| !is_in_path(c)) {
        let before = &text[..span_in(text, path).start];
        let path = path.trim_end_matches('.');
        if let Some(folder) = after_tilde(path, before) {
            guesses.push(Guess { folder, is_home: true, path });
        } else if path.contains(['/', '\\']) && !before.ends_with("http:") && !before.ends_with("https:") {
            walk(path, &who_is, &mut guesses);
        }
    }
    guesses
}

/// The login in `~ada/run`, `cd ~ada` or `example.org/~ada`; not Python's `~mask`.
fn after_tilde<'a>(path: &'a str, before: &str) -> Option<&'a str> {
    let (head, rest) = path.split_once('~')?;
    let login = name_after(rest, 0);
    let is_path = rest[login.len()..].starts_with('/') || before.is_empty() || before.ends_with("cd ");
    let is_login = login.starts_with(char::is_alphabetic) && (head.ends_with('/') || (head.is_empty() && is_path));
    is_login.then_some(login)
}

/// The place of the first folder that has owners' folders under it.
fn find_root(path: &str, folders: &[&str]) -> Option<usize> {
    // `$HOME/work` and `./work` lie in someone's folder already.
    if path.starts_with(['$', '~', '.', '%']) {
        return None;
    }
    // Compilers print `-I/home/ada/include`.
    let is_absolute = path.starts_with(['/', '\\', '-']);
    let deepest = if role(folders.first()?) == Some(Role::System) { 1 } else { MAX_ROOT_DEPTH };
    (0..folders.len().min(deepest + 1)).find(|depth| match role(folders[*depth]) {
        // An archive's members have no first slash. `user/group` and `work/run1` are no such paths.
        _ if !is_absolute => ["home", "homes", "Users", "scratch"].contains(&folders[*depth]),
        // `/run/user/2001` and `/opt/work` hold no one's files by name, but `/usr/workspace/ada` does.
        Some(Role::Home | Role::Shared) => deepest > 1 || ["usr", "var", "apps", "software"].contains(&folders[0]),
        // The next folder may say more: `/cluster/home`, `/data/software`.
        Some(Role::SharedAtTop) => {
            *depth <= 1 && deepest > 1 && !folders[depth + 1..].iter().take(2).any(|next| holds_owners(next))
        }
        None => deepest > 1 && is_sites_own_root(folders[*depth]),
        _ => false,
    })
}

/// `/leonardo_work`, `/hpcwork`, `/hpc-scratch`. Under another root, `ada_work` is a person's.
fn is_sites_own_root(folder: &str) -> bool {
    let is_other_word = folder.ends_with("network") || folder.ends_with("framework");
    folder.ends_with("scratch") || (folder.ends_with("work") && !is_other_word)
}

fn holds_owners(folder: &str) -> bool {
    matches!(role(folder), Some(Role::Home | Role::Shared))
}

fn walk<'a>(path: &'a str, who_is: &impl Fn(&str) -> Option<Who>, guesses: &mut Vec<Guess<'a>>) {
    let folders: Vec<&str> = path.split(['/', '\\']).filter(|folder| !folder.is_empty()).take(MAX_DEPTH).collect();
    let Some(root) = find_root(path, &folders) else { return };
    let mut is_under_home = role(folders[root]) == Some(Role::Home);
    let owners_under = |is_home| if is_home { OWNERS_UNDER_HOME } else { OWNERS_UNDER_SHARED };
    let mut owners_left = owners_under(is_under_home);
    let mut has_owner = false;
    for (depth, folder) in folders.iter().enumerate().skip(root + 1) {
        let is_last = depth + 1 == folders.len();
        let folder = folder.trim_end_matches('+');
        let known = who_is(folder);
        if known == Some(Who::User) || known == Some(Who::Uid) && is_under_home {
            guesses.push(Guess { folder, is_home: true, path });
            return;
        }
        let role = role(folder);
        match role {
            _ if is_bucket(folder, folders.get(depth + 1).copied()) && role != Some(Role::Home) => {}
            // `/home/ada/projects/thesis` is Ada's own, but `/project/physics/users/ada` goes on to a person.
            Some(Role::Shared | Role::SharedAtTop | Role::Passage) if has_owner && is_under_home => return,
            Some(role @ (Role::Home | Role::Shared)) => {
                is_under_home = role == Role::Home;
                owners_left = owners_under(is_under_home) - usize::from(has_owner);
            }
            Some(Role::SharedAtTop) if has_owner => return,
            Some(Role::Passage) if has_owner => owners_left = 1,
            Some(Role::Passage | Role::SharedAtTop) => {}
            Some(Role::System | Role::Ordinary) => return,
            None if owners_left == 0 || folder.starts_with(['.', '$', '%', '{']) || (is_last && is_file(folder)) => {
                return;
            }
            None => {
                guesses.push(Guess { folder, is_home: is_under_home && !has_owner && known.is_none(), path });
                owners_left -= 1;
                has_owner = true;
            }
        }
    }
}

/// Sites sort folders by number or by first letters: `/home1/01234/ada`, `/global/homes/a/ada`, `/home/ad/ada`.
/// Job ids and dates are of the same shape, and stay too.
fn is_bucket(folder: &str, next: Option<&str>) -> bool {
    let letters = folder.chars().filter(|c| c.is_alphabetic()).count();
    let digits = folder.chars().filter(char::is_ascii_digit).count();
    let is_dated = letters == 1 && is_number(folder.get(..4).unwrap_or_default());
    let starts_next = folder.len() == 2 && next.is_some_and(|next| next.starts_with(folder));
    letters == 0 || (letters == 1 && digits <= 2 && folder.len() <= 3) || is_dated || starts_next
}

fn is_file(name: &str) -> bool {
    let Some((_, extension)) = name.rsplit_once('.') else { return false };
    is_number(extension) || EXTENSIONS.split_whitespace().any(|known| known.eq_ignore_ascii_case(extension))
}
