//! Batch scripts and options, as `sbatch` reads them.
