#!/bin/bash
# Serve a catalogue to the lab, from a shell in which `dreamwalking` runs:
#
#   sbatch worker.sbatch --catalogue DIR [--config gpu.toml]
#
# The log then gives the token's file, and the ssh command to run in the lab. The GPU is for meshes and truth pictures.
#
#SBATCH --job-name=dreamwalking-worker
#SBATCH --output=dreamwalking-worker-%j.log
#SBATCH --partition=gpu
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=32G
#SBATCH --time=04:00:00

exec dreamwalking worker "$@"
