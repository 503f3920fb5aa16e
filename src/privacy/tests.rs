//! Each case gives the whole text before and after, so it fails on a name that stays and on anything else that changes.

use super::Masker;
use super::directory::Directory;
use super::identity::Found;
use super::scan::WORK;
use crate::session::Session;
use crate::session::hiding::HideQuery;
use crate::slurm::field::Who;

fn masker(fields: &[(&str, Who)], texts: &[&str]) -> Masker {
    let mut directory = Directory::default();
    for (value, who) in fields {
        directory.add(&Found::in_field(value, *who));
    }
    directory.search(texts);
    Masker::new(directory.into(), ["marlowe[01-04],gpu-ada-1", "node1"].into_iter().collect())
}

#[track_caller]
fn assert_hides(fields: &[(&str, Who)], cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (text, expected) in cases {
        let hidden = masker(fields, &[text]).apply(text);
        if hidden != *expected {
            faults.push(format!("{text}\n  gave {hidden}\n  not  {expected}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[track_caller]
fn assert_keeps(fields: &[(&str, Who)], texts: &[&str]) {
    assert_hides(fields, &texts.iter().map(|text| (*text, *text)).collect::<Vec<_>>());
}

#[test]
fn owners_are_hidden_in_the_layouts_of_computing_centres() {
    assert_hides(
        &[],
        &[
            ("/home/ada/run/train.py", "/home/user1/run/train.py"),
            ("/home/ada.king", "/home/user1"),
            ("/home/homer/x", "/home/user1/x"),
            ("/home/u6048213/model/model.ckpt", "/home/user1/model/model.ckpt"),
            ("/home1/01234/ada/a.out", "/home1/01234/user1/a.out"),
            ("/work2/01234/ada/frontera/x.dat", "/work2/01234/folder1/folder2/x.dat"),
            ("/global/homes/a/ada/.bashrc", "/global/homes/a/user1/.bashrc"),
            ("/global/u2/a/ada/x", "/global/u2/a/user1/x"),
            ("/global/cfs/cdirs/m1234/ada/x", "/global/cfs/cdirs/folder1/folder2/x"),
            ("/pscratch/sd/a/ada/run", "/pscratch/folder1/a/folder2/run"),
            ("/n/holyscratch01/king_lab/ada/out/x", "/n/holyscratch01/folder1/folder2/out/x"),
            ("/n/holyscratch01/lab/ada/x", "/n/holyscratch01/lab/folder1/x"),
            ("/n/holylabs/LABS/king_lab/Users/ada/x", "/n/holylabs/LABS/folder1/Users/folder2/x"),
            ("/n/home12/ada/x", "/n/home12/user1/x"),
            ("/u/ada/x", "/u/user1/x"),
            ("/u/home/a/ada/x", "/u/home/a/user1/x"),
            ("/cluster/work/geo/ada/x", "/cluster/work/folder1/folder2/x"),
            ("/cluster/projects/nn9999k/ada/x", "/cluster/projects/folder1/folder2/x"),
            ("/scratch/project_2004417/ada/val.json", "/scratch/folder1/folder2/val.json"),
            ("/projappl/project_2004417/env/lib", "/projappl/folder1/env/lib"),
            ("/scratch/gpfs/ada/x", "/scratch/gpfs/folder1/x"),
            ("/scratch/king_root/king0/ada/x", "/scratch/folder1/folder2/folder3/x"),
            ("/users/PAS1234/ada/x", "/users/user1/folder1/x"),
            ("/home/groups/king/ada/x", "/home/groups/folder1/folder2/x"),
            ("/oak/stanford/groups/king/ada/x", "/oak/folder1/groups/folder2/folder3/x"),
            ("/lustre/orion/geo123/scratch/ada/x", "/lustre/folder1/folder2/scratch/folder3/x"),
            ("/gpfs/alpine/geo123/proj-shared/ada/x", "/gpfs/folder1/folder2/proj-shared/folder3/x"),
            ("/gpfs/fs1/home/ada/x", "/gpfs/fs1/home/user1/x"),
            ("/project/def-king/ada/x", "/project/folder1/folder2/x"),
            ("/p/scratch/geo/king1/x", "/p/scratch/folder1/folder2/x"),
            ("/g/data/ab12/ak1234/x", "/g/data/folder1/folder2/x"),
            ("/g/g14/ada/x", "/g/g14/folder1/x"),
            ("/usr/workspace/ada/x", "/usr/workspace/folder1/x"),
            ("/data/ada/x", "/data/folder1/x"),
            ("/user/leuven/312/vsc31234/x", "/user/user1/312/folder1/x"),
            ("/afs/example.org/user/a/ada/x", "/afs/example.org/user/a/user1/x"),
            ("/rds/general/user/ada/home/x", "/rds/general/user/user1/home/x"),
            ("/hpc/group/kinglab/ada/x", "/hpc/group/folder1/folder2/x"),
            ("/storage/work/ak123/x", "/storage/work/folder1/x"),
            ("/leonardo_work/geo23/ada/x", "/leonardo_work/folder1/folder2/x"),
            ("/scratch/ada-scratch/x", "/scratch/folder1/x"),
            ("/software/projects/geo1/ada/x", "/software/projects/folder1/folder2/x"),
            ("/mnt/beegfs/ada/x", "/mnt/beegfs/folder1/x"),
            ("cd ~ada; ls ~ada/run", "cd ~user1; ls ~user1/run"),
            (r"C:\Users\Ada\Desktop\a.txt \/home\/ada\/x", r"C:\Users\user1\Desktop\a.txt \/home\/user1\/x"),
            ("gcc -I/home/ada/src PATH=/bin:/home/ada/bin", "gcc -I/home/user1/src PATH=/bin:/home/user1/bin"),
            ("all.tar/home/ada/slurm-7.out", "all.tar/home/user1/slurm-7.out"),
            (
                "  File \"/home/ada/miniconda3/envs/torch/lib/python3.11/site-packages/torch/utils/data/a.py\", line 3",
                "  File \"/home/user1/miniconda3/envs/torch/lib/python3.11/site-packages/torch/utils/data/a.py\", line 3",
            ),
            ("/scratch/pandas/x: No module named 'pandas'", "/scratch/folder1/x: No module named 'pandas'"),
        ],
    );
}

#[test]
fn a_known_login_ends_the_owners_part_of_a_path() {
    assert_hides(
        &[("ada", Who::User), ("geo", Who::Account)],
        &[
            ("/home/ada/glaciers/alps", "/home/user1/glaciers/alps"),
            ("/scratch/geo/ada/work/alps", "/scratch/account1/user1/work/alps"),
        ],
    );
}

#[test]
fn paths_and_code_that_name_no_one_stay() {
    assert_keeps(
        &[],
        &[
            "/opt/conda/conda-bld/pytorch_1699449/work/aten/src/ATen/native/cuda/Loss.cu:240",
            "/usr/lib/python3/dist-packages/torch/utils/data/dataloader.py /usr/local/cuda/lib64 /usr/share/lmod/x",
            "/var/spool/slurmd/job00014/slurm_script /tmp/pip-build/x /dev/shm/x /cvmfs/soft.example/projects/x",
            "/scratch/datasets/imagenet /scratch/$USER/sweep /home/%u/x /scratch/4417/x /scratch/local/job_77/x",
            "/scratch/input.dat /cluster/apps/gcc/9 /gpfs/software/openmpi/4 ~/work/alps $HOME/projects/alps",
            "https://example.org/users/guide/faq gres/gpu=1 User/System 12 it/s work/alps",
            "y = x@self.weight + a[~mask]  ~~~^^^ numpy@1.26 git@example.org:a/b.git image@sha256:ab12",
            "[mpiexec@node7] error: uuid 1234, fluid=1000, main(100",
            "pip install --user numpy; python -u train.py; srun -u python a.py; squeue | grep -A 3 x",
            "#SBATCH --account=$ACCOUNT --mail-type=END",
            "User: what is the time?\nBest, 0.93\nHello World,\nAccount= QOS=normal",
        ],
    );
}

#[test]
fn a_long_login_is_replaced_everywhere_and_other_names_as_whole_words() {
    let fields = [("tquill", Who::User), ("ada(2001 José Müller-O'Neil)", Who::User), ("train", Who::Account)];
    assert_hides(
        &fields,
        &[
            ("mytquillrun TQUILL tquill2", "myuser1run user1 user1_2"),
            ("ada_run ada2 adapter Canada runAda", "user2_run user2_2 adapter Canada runAda"),
            ("Müller_José Jose_MULLER Mueller Mu\u{308}ller", "name2_name1 name1_name2 name2 name2"),
            ("Josephine JoseNeil O'Neil", "Josephine name4 O'name3"),
            ("Trainer pretraining constraints -A train", "Trainer pretraining constraints -A account1"),
        ],
    );
}

#[test]
fn a_uid_is_replaced_only_where_it_stands_as_one() {
    let fields = [("ada(1000)", Who::User), ("hpc(1024)", Who::Group)];
    assert_keeps(&fields, &["(64, 1024) and (2048, 1000)", "line 1000, range(1000)", "JobId=1000 7|1000|FAILED"]);
    assert_hides(
        &fields,
        &[
            ("uid=1000(ada) gid=1024(hpc)", "uid=uid1(user1) gid=gid1(group1)"),
            ("CANCELLED by 1000, by UID 77.", "CANCELLED by uid1, by UID uid2."),
            ("/sys/fs/cgroup/slurm/uid_1000/job_1000", "/sys/fs/cgroup/slurm/uid_uid1/job_1000"),
            ("/run/user/1000/x ada(1000) 1000|1000|ada|", "/run/user/uid1/x user1(uid1) 1000|uid1|user1|"),
            ("\"user_id\": 1000, \"priority\": 1000", "\"user_id\": uid1, \"priority\": 1000"),
        ],
    );
}

#[test]
fn slurms_words_dates_and_nodes_stay() {
    let fields = [
        ("admin(1 Max May Sun Power)", Who::User),
        ("limit", Who::User),
        ("ada", Who::User),
        ("marlowe", Who::User),
        ("memory", Who::Account),
        ("scratch", Who::Group),
        ("node1:77", Who::LoginHost),
    ];
    assert_keeps(
        &fields,
        &[
            "Reason=AssocMaxJobsLimit JobHeldAdmin AdminComment= TimeLimit=1 Power= MaxRSS",
            "CANCELLED DUE TO TIME LIMIT, OUT_OF_MEMORY, Exceeded job memory limit in /scratch",
            "Sun May  4 10:30:00 CEST 2026, Sun, 4 May 2026",
            "marlowe[01-04],gpu-ada-1 slurmstepd-marlowe03: node1",
            "node1",
        ],
    );
    assert_hides(&fields, &[("May Sun marlowe09 Account=memory", "name2 name3 user4_09 Account=account1")]);
}

#[test]
fn names_are_found_in_scripts_tickets_and_terminals() {
    assert_hides(
        &[],
        &[
            ("#SBATCH --account=geo\n#SBATCH -A \"astro\"", "#SBATCH --account=account1\n#SBATCH -A \"account2\""),
            ("sbatch -Ageo a.sh # for geo", "sbatch -Aaccount1 a.sh # for account1"),
            ("#SBATCH --mail-user=ada.king@example.org # King", "#SBATCH --mail-user=mail1 # name2"),
            ("#SBATCH --mail-user ada", "#SBATCH --mail-user user1"),
            ("[ada@head2 run]$ squeue -u bea,cyrus", "[user3@host1 run]$ squeue -u user1,user2"),
            ("ada@login1:~$ seff 1\nUser/Group: ada/geo", "user1@host1:~$ seff 1\nUser/Group: user1/group1"),
            ("Hi support,\nTo: hpc-support@example.org", "Hi support,\nTo: mail1"),
            ("From: Ada van King <a@example.org>", "From: name1 van name2 <mail1>"),
            (
                "Dear Bea,\nBest regards,\n\nAda King\nThanks, Cy",
                "Dear name1,\nBest regards,\n\nname2 name3\nThanks, name4",
            ),
            ("-rw-r--r-- 1 ada geo 512 May  4 10:30 a.sh", "-rw-r--r-- 1 user1 group1 512 May  4 10:30 a.sh"),
            (
                "JOBID     NAME     USER ST NODELIST(REASON)\n    7     call christop PD (Nodes are DOWN)\n\nchristopher",
                "JOBID     NAME     USER ST NODELIST(REASON)\n    7     call user1 PD (Nodes are DOWN)\n\nuser1",
            ),
            (
                "Account   User  RawShares\n-------- ----- ----------\n geo       ada          1\nThanks for looking",
                "Account   User  RawShares\n-------- ----- ----------\n account1       user1          1\nThanks for looking",
            ),
        ],
    );
}

#[test]
fn both_ends_of_a_cut_name_are_hidden() {
    assert_hides(
        &[("project_2+", Who::Account), ("christopher", Who::User), ("cancellara", Who::User)],
        &[
            ("project_2+ for project_2004417.", "account1+ for account1."),
            ("run_christ+ /home/chri+ CANCEL+ christ+1", "run_user1+ /home/user3+ CANCEL+ christ+1"),
        ],
    );
}

#[test]
fn a_column_gives_away_the_names_in_rows_that_were_not_read() {
    let masker = masker(&[("ada(1000)", Who::User), ("bea(1001)", Who::User)], &[]);
    assert_eq!(
        masker.apply_to_lines("JobID|JobName|User|State\n1|a|ada|FAILED\n2|b|c|cyrus|FAILED\n"),
        "JobID|JobName|User|State\n1|a|user1|FAILED\n2|b|hidden|hidden|FAILED\n"
    );
    assert_eq!(
        masker.apply_to_lines("1000|a|ada|8|1000\n1001|a|bea|8|1001\n3|a|ada|8|1000\n??|a|cyrus|8|1002\n"),
        "1000|a|user1|8|uid1\n1001|a|user2|8|uid2\n3|a|user1|8|uid1\n??|a|hidden|8|hidden\n"
    );
}

#[test]
fn work_grows_in_step_with_the_text() {
    let work = |piece: &str, count: usize| {
        let text = piece.repeat(count);
        let long_name = "a".repeat(count);
        let fields = [("aaaaa(111)", Who::User), ("bbbbb+", Who::User), (long_name.as_str(), Who::Account)];
        WORK.set(0);
        masker(&fields, &[&text]).apply_to_lines(&text);
        WORK.get()
    };
    for piece in ["a", "A", "b", "1", "a@", "a(1", "User=", " :", "/home/a", "sbatch -A x ", "User|JobID\n", "[a@b "] {
        let (small, large) = (work(piece, 1000), work(piece, 4000));
        assert!(small > 0 && large < small * 5, "{piece}: {small} steps, then {large} for four times the text");
    }
}

#[test]
fn a_file_added_while_hiding_costs_no_more_after_many_jobs_than_after_few() {
    let work = |jobs: u32| {
        let rows: String = (1..=jobs).map(|id| format!("{id}|run {id}|FAILED|/home/ada/{id}\n")).collect();
        let session = Session::new(|_| 0);
        pollster::block_on(session.add_file(0, "a.txt", format!("JobID|JobName|State|WorkDir\n{rows}").as_bytes()));
        session.commit();
        session.ask(HideQuery { is_on: true, filter: String::new() }).unwrap();
        WORK.set(0);
        pollster::block_on(session.add_file(1, "b.txt", "JobID|User|State\n9999|bea|FAILED\n".as_bytes()));
        session.commit();
        WORK.get()
    };
    assert!(work(10) > 0);
    assert_eq!(work(10), work(1000));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_keeps_its_lines_and_loses_a_long_login(
        text in "(tquill|ada|ß|İ|é|中|\u{308}|\u{202e}|[ \n|@(=:/~+<\\[\",.1]|-A|-u|sbatch |UserId=|/home/|JobID|User|uid |a.org){0,24}",
    ) {
        let masker = masker(&[("tquill(1 Straße)", Who::User), ("ada+", Who::Account)], &[&text]);
        let hidden = masker.apply_to_lines(&text);
        assert_eq!(hidden.matches('\n').count(), text.matches('\n').count());
        assert!(!hidden.contains("tquill"), "{hidden}");
    }
}
