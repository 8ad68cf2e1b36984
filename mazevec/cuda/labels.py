"""The launches of `labels.cu`. Each takes a job whose fields hold the distances to the goals."""

from mazevec.cuda.runtime import Array, launch
from mazevec.cuda.waves import Job


def mark_one_path(job: Job, king: bool, starts: Array, masks: Array) -> None:
    masks.fill(False)
    launch("labels.walk", job.items, job, starts, masks, block=32, KING=king)


def mark_every_path(job: Job, king: bool, starts: Array, from_starts: Array, masks: Array) -> None:
    launch("labels.between", job.items * job.cells, job, starts, from_starts, masks, KING=king)


def mark_best_moves(job: Job, king: bool, moves: Array) -> None:
    launch("labels.downhill", job.items * job.cells, job, moves, KING=king)
