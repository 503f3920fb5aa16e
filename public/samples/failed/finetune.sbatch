#!/bin/bash
#SBATCH --job-name=finetune
#SBATCH --partition=gpu
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=24:00:00

module load python/3.12 cuda/12.4
#SBATCH --mail-type=FAIL
source "$HOME/envs/finetune/bin/activate"

srun python train.py --batch-size 64 --max-length 4096
